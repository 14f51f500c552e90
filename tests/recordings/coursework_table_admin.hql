-- DDL 练习：库、表、列的增删改查
CREATE SCHEMA IF NOT EXISTS db_hive;
-- expect: error
create database db_hive;
-- expect: error
create database 我的库;
-- expect: error
create database `my-db`;
show databases like 'db_*';
show databases like 'db%';
alter database db_hive set dbproperties('createtime'='20230830');
-- expect: error
alter database db_hive rename to db2;
-- expect: error [Error 10072]
use db_hvie;
-- expect: error
use database db_hive;
use db_hive;
select current_database();
create table Test1(ID int,Name varchar(20),score float,born DATE,flag boolean,c char(3),big BigInt,d double precision,n integer,m decimal);
describe test1;
desc test1 name;
-- expect: error
create table t(id int primary key);
-- expect: error
create table t(id int auto_increment);
-- expect: error
create table t(name varchar);
-- expect: error
create table t(id int(11));
-- expect: error [Error 10099]
create table t(born datetime);
-- expect: error
create table t(body text);
-- expect: error
create table t(id long);
-- expect: error
create table t(id int,);
-- expect: error
create table t(id int) engine=InnoDB;
-- expect: error
create table t(id int) stored as textfile row format delimited fields terminated by ',';
-- expect: error
create table t(id int) row format delimited fields terminated by ',' lines terminated by '\r\n';
-- expect: error
create table t(id int) stored as csv;
-- expect: error
create table t(order int, desc string);
create table t(`order` int, `desc` string, `timestamp` bigint, key string, value string, year int, comment string, location string, type string, level int, rank int);
-- expect: error
create table `学生`(id int);
-- expect: error [Error 10065]
create table t2(id int) as select 1;
-- expect: error [Error 10070]
create external table t2 as select 1 a;
alter table test1 rename to Test2;
-- expect: error
alter table test2 rename to t;
-- expect: error
alter table test2 add column age int;
alter table test2 add columns (age int,AGE2 int);
-- expect: error
alter table test2 add columns (age int);
-- expect: error
alter table test2 drop column age;
-- expect: error
alter table test2 modify age bigint;
alter table test2 change column age nianling string comment 'in years';
-- expect: error
alter table test2 change name name int;
-- expect: error
alter table test2 change nianling nianling string after id;
-- expect: error
alter table test2 change nope x int;
alter table test2 replace columns(id bigint, name string);
show columns in test2;
alter table test2 set tblproperties('EXTERNAL'='TRUE');
-- expect: error [Error 10146]
truncate table test2;
alter table test2 set tblproperties('EXTERNAL'='FALSE','comment'='a test');
-- expect: error
truncate test2;
show tblproperties test2('comment');
show tables in db_hive 'te*';
show tables like '*2|t';
-- expect: error
show table test2;
-- expect: error
drop table test2,t;
-- expect: error
drop view test2;
drop table if exists db_hive.test2 purge;
show tables;
