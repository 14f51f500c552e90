-- Homework 5: views, indexes, macros, export
CREATE TABLE Employees (Name STRING, Salary FLOAT, Dept STRING, Deductions MAP<STRING,FLOAT>, Joined TIMESTAMP);
-- expect: error
INSERT INTO Employees SELECT 'Ann', 100000.0, 'IT', map('Tax',float(.2),'Health',float(.05)), '2020-01-05 09:00:00'
UNION ALL SELECT 'Raj', 80000.55, 'IT', map('Tax',float(.15)), '2021-06-30 17:30:00.5'
UNION ALL SELECT "O'Neil", 61234.1, 'HR', map('Tax',float(.3)), NULL;
SELECT upper(name), salary, deductions["Tax"], round(salary * (1 - deductions["Tax"])), salary*1.1, salary/12 FROM employees;
SELECT name FROM employees WHERE deductions['Tax'] > 0.2;
SELECT name FROM employees WHERE salary = 61234.1 OR name = 'O''Neil';
SELECT name FROM employees WHERE salary IN (61234.1, 100000) OR salary BETWEEN 80000.55 AND 80000.55;
SELECT sum(salary), avg(salary), max(salary), cast(sum(salary) AS DECIMAL(12,2)) FROM employees;
CREATE VIEW IF NOT EXISTS high_paid (who COMMENT 'the name', pay) COMMENT 'over 70k' AS SELECT name, salary FROM employees WHERE salary > 70000 ORDER BY salary DESC LIMIT 5;
DESCRIBE high_paid;
SELECT * FROM high_paid WHERE pay < 90000;
CREATE VIEW by_dept AS SELECT dept, count(*), max(joined) latest FROM employees GROUP BY dept;
SELECT * FROM by_dept;
SHOW CREATE TABLE by_dept;
SHOW VIEWS;
-- expect: error
CREATE VIEW by_dept AS SELECT 1;
-- expect: error
CREATE VIEW two (a) AS SELECT name, dept FROM employees;
-- expect: error [Error 10036]
CREATE VIEW two AS SELECT name, name FROM employees;
CREATE OR REPLACE VIEW by_dept AS SELECT * FROM employees;
ALTER VIEW by_dept AS SELECT DISTINCT dept FROM employees;
ALTER VIEW by_dept RENAME TO depts;
-- expect: error [Error 10131]
ALTER TABLE depts RENAME TO depts2;
-- expect: error
INSERT INTO depts VALUES ('x');
-- expect: error [Error 10090]
LOAD DATA LOCAL INPATH '${hivevar:data}/course/teams.csv' INTO TABLE depts;
-- expect: error [Error 10146]
TRUNCATE TABLE depts;
-- expect: error
DROP TABLE depts;
CREATE TABLE like_view LIKE high_paid;
DESC like_view;
CREATE INDEX emp_idx ON TABLE employees(dept) AS 'COMPACT' WITH DEFERRED REBUILD;
-- expect: error
CREATE INDEX emp_idx2 ON employees(dept);
ALTER INDEX emp_idx ON employees REBUILD;
SHOW INDEX ON employees;
SELECT dept FROM default__employees_emp_idx__;
DROP INDEX IF EXISTS emp_idx ON employees;
CREATE TEMPORARY MACRO band(s DOUBLE) CASE WHEN s < 70000 THEN 'low' ELSE 'high' END;
SELECT band(salary), count(*) FROM employees GROUP BY band(salary);
-- expect: error
CREATE TEMPORARY FUNCTION my_lower AS 'com.example.Lower';
CREATE TEMPORARY FUNCTION my_upper AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';
SELECT my_upper(name) FROM employees;
EXPORT TABLE employees TO '${hivevar:scratch}/export';
IMPORT TABLE employees2 FROM '${hivevar:scratch}/export';
IMPORT TABLE employees2 FROM '${hivevar:scratch}/export';
SELECT * FROM employees2;
DROP TABLE employees;
-- expect: error
SELECT * FROM high_paid;
