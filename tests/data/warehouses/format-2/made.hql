CREATE DATABASE shop;
USE shop;
CREATE TABLE orders (id INT, price DECIMAL(6,2), note STRING) PARTITIONED BY (day STRING)
  CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
INSERT INTO orders PARTITION (day = '2024-01-31') VALUES (1, 9.5, 'tea'), (2, 20, NULL), (3, 0.25, '茶');
ALTER TABLE orders PARTITION (day = '2024-01-31') COMPACT 'major';
UPDATE orders SET price = 21 WHERE id = 2;
CREATE TABLE feed (id INT) TBLPROPERTIES ('transactional' = 'true', 'transactional_properties' = 'insert_only');
INSERT INTO feed VALUES (1);
