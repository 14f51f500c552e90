-- Each UNION removes repeats in a job of its own, and a subquery's join is never merged with those in FROM.
CREATE TABLE staff (id INT, name STRING, team INT, pay DOUBLE, hired DATE) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '${hivevar:data}/course/staff.csv' INTO TABLE staff;
CREATE TABLE teams (id INT, title STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '${hivevar:data}/course/teams.csv' INTO TABLE teams;
CREATE TABLE numbers (n INT);
LOAD DATA LOCAL INPATH '${hivevar:data}/course/numbers.txt' INTO TABLE numbers;
EXPLAIN SELECT id FROM staff UNION SELECT id FROM teams UNION SELECT n AS id FROM numbers;
SET hive.auto.convert.join=false;
EXPLAIN SELECT s.name FROM staff s JOIN numbers x ON x.n = s.team WHERE s.team IN (SELECT id FROM teams);
