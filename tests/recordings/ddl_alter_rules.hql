-- What ALTER TABLE accepts and refuses.
CREATE TABLE a (x INT, y STRING) PARTITIONED BY (p INT, d DATE);
ALTER TABLE a ADD PARTITION (p = '01', d = '2020-1-2') PARTITION (d = '2020-01-03', p = 10) PARTITION (p = 2.5, d = '2020-01-02');
-- expect: error [Error 10248]
ALTER TABLE a ADD PARTITION (p = 3, d = 'x');
-- expect: error
ALTER TABLE a ADD PARTITION (p = 6, d);
-- expect: error [Error 10111]
ALTER TABLE a ADD PARTITION (p = 7, d = '__HIVE_DEFAULT_PARTITION__');
-- expect: error
ALTER TABLE a ADD PARTITION (p = 8, d = '2020-01-01') PARTITION (p = 8, d = '2020-01-01');
-- expect: ordered
SHOW PARTITIONS a;
SHOW PARTITIONS a PARTITION (p = '01');
-- expect: error
SHOW PARTITIONS a PARTITION (q = 1);
-- expect: error
ALTER TABLE a DROP PARTITION (q = 1);
ALTER TABLE a DROP PARTITION (p < 3, p <> 1);
-- expect: ordered
SHOW PARTITIONS a;
ALTER TABLE a PARTITION (p = 1, d) CHANGE x x BIGINT;
-- expect: ordered
DESCRIBE a PARTITION (p = 1, d = '2020-01-02');
-- expect: ordered
DESCRIBE a PARTITION (p = 10, d = '2020-01-03');
ALTER TABLE a ADD COLUMNS (z INT) CASCADE;
-- expect: ordered
DESCRIBE a PARTITION (p = 1, d = '2020-01-02');
-- expect: error [Error 10006]
ALTER TABLE a PARTITION (p = 5, d) CHANGE x x BIGINT;
-- expect: error [Error 10299]
ALTER TABLE a PARTITION (p = 1) SET LOCATION '/x';
-- expect: error
ALTER TABLE a PARTITION (p = 1) RENAME TO PARTITION (p = 2);
-- expect: error
ALTER TABLE a TOUCH PARTITION (p = 1);
-- expect: error
ALTER TABLE a CHANGE p p STRING;
-- expect: error [Error 10002]
ALTER TABLE a PARTITION COLUMN (q STRING);
ALTER TABLE a PARTITION COLUMN (p STRING COMMENT 'now text');
-- expect: ordered
DESCRIBE a;
-- expect: error
ALTER TABLE a ADD COLUMNS (p INT);
-- expect: error
ALTER TABLE a CHANGE x y INT;
-- expect: error
ALTER TABLE a CLUSTERED BY (absent) INTO 2 BUCKETS;
-- expect: error [Error 10037]
ALTER TABLE a CLUSTERED BY (x) INTO 0 BUCKETS;
-- expect: error [Error 10145]
ALTER TABLE a INTO 3 BUCKETS;
-- expect: error
ALTER TABLE a CONCATENATE;
-- expect: error
ALTER TABLE a SET LOCATION 'relative';
-- expect: error [Error 10215]
ALTER TABLE a UNSET TBLPROPERTIES ('absent');
ALTER TABLE a UNSET TBLPROPERTIES IF EXISTS ('absent');
-- expect: error
ALTER TABLE a SET SERDE 'absent';
-- expect: error
ALTER TABLE a RENAME TO nowhere.a;
-- expect: error
ALTER TABLE a COMPACT 'major';
-- expect: error
ALTER TABLE a SET TBLPROPERTIES ('numRows' = 'many');
-- expect: error [Error 10115]
ANALYZE TABLE a COMPUTE STATISTICS;

CREATE TABLE b LIKE a;
-- expect: error [Error 10234]
ALTER TABLE b EXCHANGE PARTITION (d = '2020-01-02') WITH TABLE a;
ALTER TABLE b EXCHANGE PARTITION (p = '1') WITH TABLE a;
-- expect: error [Error 10006]
ALTER TABLE b EXCHANGE PARTITION (p = '1') WITH TABLE a;
ALTER TABLE a ADD PARTITION (p = '1', d = '2020-01-02');
-- expect: error [Error 10118]
ALTER TABLE b EXCHANGE PARTITION (p = '1') WITH TABLE a;
SHOW PARTITIONS b;

-- A type may change only to one that it converts to implicitly.
CREATE TABLE t (i INT, s STRING, d DATE, f DOUBLE, v VARCHAR(5), m DECIMAL(5,2), b BOOLEAN, l ARRAY<INT>);
-- expect: error
ALTER TABLE t CHANGE i i TINYINT;
ALTER TABLE t CHANGE i i STRING;
ALTER TABLE t CHANGE s s DOUBLE;
-- expect: error
ALTER TABLE t CHANGE d d TIMESTAMP;
ALTER TABLE t CHANGE d d STRING;
-- expect: error
ALTER TABLE t CHANGE f f DECIMAL(5,2);
ALTER TABLE t CHANGE v v CHAR(2);
ALTER TABLE t CHANGE m m DOUBLE;
-- expect: error
ALTER TABLE t CHANGE b b STRING;
-- expect: error
ALTER TABLE t CHANGE l l ARRAY<BIGINT>;
-- expect: error
ALTER TABLE t CHANGE b b BOOLEAN AFTER b;
-- expect: error
ALTER TABLE t CONCATENATE;
-- expect: ordered
DESCRIBE t;

-- ORC files are read by position, so their columns stay in place.
CREATE TABLE o (a INT, b INT) STORED AS ORC;
-- expect: error
ALTER TABLE o REPLACE COLUMNS (a INT);
-- expect: error
ALTER TABLE o CHANGE b b INT FIRST;
-- expect: error
ALTER TABLE o SET FILEFORMAT TEXTFILE;
-- expect: error
ALTER TABLE o SET SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe';

CREATE TABLE skewed (a INT, b INT) SKEWED BY (a) ON (1);
-- expect: error
ALTER TABLE skewed CHANGE a c INT;
-- expect: error [Error 10196]
ALTER TABLE o NOT STORED AS DIRECTORIES;
ALTER TABLE skewed NOT SKEWED;
ALTER TABLE skewed CHANGE a c INT;
ALTER TABLE skewed ADD CONSTRAINT pk PRIMARY KEY (c) DISABLE NOVALIDATE;
-- expect: error
ALTER TABLE skewed ADD CONSTRAINT again PRIMARY KEY (c) DISABLE NOVALIDATE;
ALTER TABLE skewed DROP CONSTRAINT pk;
-- expect: error
ALTER TABLE skewed DROP CONSTRAINT pk;

-- A value is stored in its type's own spelling, even a number in a string column.
CREATE TABLE spelt (a INT) PARTITIONED BY (s STRING, t TIMESTAMP, m DECIMAL(5,2), c CHAR(3));
ALTER TABLE spelt ADD PARTITION (s = 07, t = '2020-01-02 00:00:00', m = 2.50, c = 'a') PARTITION (s = 1.50, t = '2020-01-02 00:00:00.25', m = '100', c = 'abcd');
ALTER TABLE spelt ADD PARTITION (s = 100, t = '2020-01-03', m = 0, c = 1) PARTITION (s = 'x', t = '2020-01-03', m = 0.0, c = 1e1);
-- expect: ordered
SHOW PARTITIONS spelt;
-- expect: error
ALTER TABLE spelt PARTITION COLUMN (s INT);
SET hive.metastore.partition.name.whitelist.pattern=[^9]*;
-- expect: error
ALTER TABLE b ADD PARTITION (p = '9', d = '2020-01-02');
SET hive.metastore.partition.name.whitelist.pattern=;
