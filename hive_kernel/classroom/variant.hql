-- What the variant adds to the samples: ties, repeated names, NULLs, and values on the exercises' boundaries. A table's
-- own id stays unique and is never NULL, so that an answer may rely on that.

INSERT INTO departments VALUES (70, 'Sales', 'Harbin'), (80, 'Research', NULL);
INSERT INTO staff VALUES
  (15, 'Bo', 'engineer', 2, '2016-09-12', 9500, NULL, 10),
  (16, 'Omar', 'seller', 6, NULL, NULL, 300, 20),
  (17, 'Pia', NULL, NULL, '2024-02-05', 12000, NULL, 70),
  (18, 'Quinn', 'intern', 17, '2024-02-05', NULL, NULL, 80),
  (19, 'Rui', 'agent', 10, '2021-08-16', 4500, 200, 30);

INSERT INTO students VALUES (9, 'An', '安', 'B', '2004-01-15'), (10, 'Min', '敏', NULL, NULL);
INSERT INTO courses VALUES (5, 'Art', '美术', NULL);
INSERT INTO scores VALUES (9, 1, 93), (9, 2, 95), (9, 3, NULL), (10, 1, 60), (10, 5, NULL);

INSERT INTO recipes
SELECT 'custard', array('egg', 'milk', 'egg'), map('kcal', 350, 'fat', CAST(NULL AS INT)),
  named_struct('prepare', 10, 'cook', CAST(NULL AS INT)), 'sweet'
UNION ALL
SELECT 'brown bread', array('flour', 'yeast'), map('protein', 9), named_struct('prepare', 90, 'cook', 40),
  'breakfast,not quick';
INSERT INTO poems VALUES ('无题', NULL, NULL);

INSERT INTO cities VALUES ('Lhasa', '拉萨', NULL);
INSERT INTO products VALUES (9, 'kettle', 'electronics', 79.50), (10, 'gift card', NULL, NULL);
INSERT INTO users VALUES
  (41, 'user_41', NULL, NULL, NULL), (42, 'user_1', 26, 'Lhasa', '2023-07-05'), (43, 'user_43', 26, NULL, NULL);
INSERT INTO orders VALUES
  (401, NULL, 9, 1, 79.50, '2024-03-31'),
  (402, 41, 10, 1, NULL, '2024-03-15'),
  (403, 42, 9, 1, 79.50, '2024-03-15'),
  (404, 42, 7, 1, 79.50, '2024-03-15'),
  (405, 42, NULL, 1, 5.00, '2024-03-16'),
  (406, 42, 9, 1, 200.00, '2024-03-16'),
  (407, NULL, NULL, 1, 250.00, '2024-03-15'),
  (408, 42, 1, 1, 0.00, NULL);
-- One file to a bucket again, or no bucket join could use them.
INSERT OVERWRITE TABLE users SELECT * FROM users;
INSERT OVERWRITE TABLE orders SELECT * FROM orders;

INSERT INTO skewed_orders VALUES
  (5001, NULL, 7, '7', 10.00), (5002, 'Lhasa', NULL, NULL, NULL), (5003, 'Beijing', 99, '99', 10.00),
  (5004, 'Lhasa', 99, '99', 100.00), (5005, 'Lhasa', 99, '99', 180.00);
INSERT INTO logins VALUES
  (41, '2024-03-01 09:00:00', 'web'),
  (41, '2024-03-01 09:00:00', 'web'),
  (41, '2024-03-02 23:59:59', NULL),
  (41, '2024-03-04 00:00:00', 'phone');

INSERT INTO page_views PARTITION (dt = '2024-03-03', country = 'CN')
SELECT '2024-03-03 12:00:00', user_id, page, concat('https://shop.example.com/', page, query), NULL, seconds,
  split(tags, ','), str_to_map(experiments), device
FROM (
  SELECT CAST(NULL AS INT) AS user_id, 'home' AS page, '' AS query, CAST(NULL AS INT) AS seconds,
    CAST(NULL AS STRING) AS tags, CAST(NULL AS STRING) AS experiments, CAST(NULL AS STRING) AS device
  UNION ALL SELECT 41, 'cart', '?from=news&product=10', 90, 'sale,sale', 'layout:a', '{"os":"ios"}'
  UNION ALL SELECT 41, 'cart', '?from=news&product=10', 90, 'sale,sale', 'layout:a', '{"os":"ios"}'
) added;
