CREATE DATABASE shop;
USE shop;
CREATE TABLE orders (id INT, price DECIMAL(6,2), note STRING) PARTITIONED BY (day STRING)
  CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
INSERT INTO orders PARTITION (day = '2024-01-31') VALUES (1, 9.5, 'tea'), (2, 20, NULL), (3, 0.25, '茶');
UPDATE orders SET price = 21 WHERE id = 2;
INSERT INTO orders PARTITION (day = '2024-01-31') VALUES (5, 3, 'jam'), (7, 4, 'oil');
INSERT INTO orders PARTITION (day = 'a/b') VALUES (4, 1, 'rice'), (6, 2, 'salt');
DELETE FROM orders WHERE id = 6;
CREATE TABLE notes (id INT, body STRING) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
INSERT INTO notes VALUES (1, 'one'), (2, 'two');
dfs -cp /user/hive/warehouse/shop.db/notes/000000_0 /more.orc;
INSERT OVERWRITE TABLE notes VALUES (3, 'three'), (4, 'four');
LOAD DATA INPATH '/more.orc' INTO TABLE notes;
CREATE MATERIALIZED VIEW total AS SELECT sum(price) AS price FROM orders;
