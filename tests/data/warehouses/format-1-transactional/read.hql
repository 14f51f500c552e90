SELECT * FROM shop.orders ORDER BY id;
SELECT id FROM shop.orders TABLESAMPLE (BUCKET 1 OUT OF 2) ORDER BY id;
SELECT * FROM shop.notes ORDER BY id;
SELECT * FROM shop.total;
SHOW PARTITIONS shop.orders;
