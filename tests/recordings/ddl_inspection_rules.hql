-- Paths inside columns, patterns, statistics and the index of a partitioned table.
CREATE TABLE h (id INT, pals ARRAY<STRUCT<A:INT, b:STRING>>, props MAP<STRING,DOUBLE>) PARTITIONED BY (d STRING);
-- expect: ordered
DESCRIBE h pals;
-- expect: ordered
DESCRIBE h pals.$elem$;
-- expect: ordered
DESCRIBE h pals.$elem$.a;
-- expect: ordered
DESCRIBE h props.$key$;
-- expect: ordered
DESCRIBE h props.$value$;
-- expect: error
DESCRIBE h absent;
-- expect: error [Error 10072]
DESCRIBE h.pals;
-- expect: error [Error 10006]
DESCRIBE h PARTITION (d = 'absent');
CREATE TABLE t2 (a INT);
CREATE TABLE tt (a INT);
-- expect: ordered
SHOW TABLES LIKE 'T*';
-- expect: ordered
SHOW TABLES LIKE 't.';
SHOW TABLES LIKE 't_';
SHOW TABLES LIKE 't%';
SHOW TABLES LIKE '[th]';
-- expect: ordered
SHOW TABLES LIKE 'tt|h';
-- expect: error
SHOW COLUMNS FROM default.t2 FROM default;
-- expect: error
SHOW CONF 'absent';
SHOW TABLE EXTENDED LIKE 'absent';
LOAD DATA LOCAL INPATH '${hivevar:data}/course/numbers.txt' INTO TABLE t2;
ANALYZE TABLE t2 COMPUTE STATISTICS;
SHOW TBLPROPERTIES t2('numRows');
SHOW TBLPROPERTIES t2('numFiles');
SHOW TBLPROPERTIES t2('totalSize');
-- expect: error [Error 10002]
ANALYZE TABLE t2 COMPUTE STATISTICS FOR COLUMNS absent;
INSERT INTO h PARTITION (d = 'x') SELECT a % 2, array(named_struct('a', 1, 'b', 'c')), map('k', 1D) FROM t2;
ALTER TABLE h ADD PARTITION (d = 'y');
CREATE INDEX by_id ON TABLE h (id) AS 'COMPACT' WITH DEFERRED REBUILD;
-- expect: error
CREATE INDEX by_d ON TABLE h (d) AS 'COMPACT' WITH DEFERRED REBUILD;
-- expect: error
CREATE INDEX other ON TABLE h (id) AS 'COMPACT' WITH DEFERRED REBUILD IN TABLE tt;
-- expect: error
CREATE INDEX other ON TABLE h (id) AS 'BTREE' WITH DEFERRED REBUILD;
ALTER INDEX by_id ON h REBUILD;
-- expect: ordered
DESCRIBE default__h_by_id__;
-- expect: ordered
SHOW PARTITIONS default__h_by_id__;
SELECT id, sort_array(`_offsets`), d FROM default__h_by_id__;
-- expect: error
DROP TABLE default__h_by_id__;
-- expect: error [Error 10144]
SHOW CREATE TABLE default__h_by_id__;
CREATE INDEX bits ON TABLE t2 (a) AS 'BITMAP' WITH DEFERRED REBUILD;
-- expect: ordered
DESCRIBE default__t2_bits__;
-- expect: ordered
SHOW FORMATTED INDEXES ON t2;
