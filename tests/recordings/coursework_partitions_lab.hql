-- 分区表实验
create table dept_partition(deptno int, dname string, loc string) partitioned by (month string) row format delimited fields terminated by ',';
-- expect: error [Error 10062]
load data local inpath '${hivevar:data}/course/teams.csv' into table dept_partition;
load data local inpath '${hivevar:data}/course/teams.csv' into table default.dept_partition partition(month='202309');
load data local inpath '${hivevar:data}/course/teams.csv' into table dept_partition partition(MONTH=202308);
-- expect: error
load data local inpath '${hivevar:data}/course/teams.csv' into table dept_partition partition(day='01');
-- expect: error
load data local inpath '${hivevar:data}/course/nothing.csv' into table dept_partition partition(month='1');
-- expect: error
load data inpath '${hivevar:scratch}/nothing.csv' into table dept_partition partition(month='1');
-- expect: error
load data local inpath '${hivevar:data}/course/teams.csv' into dept_partition partition(month='1');
alter table dept_partition add partition(month='202306') partition(month='202305');
-- expect: error
alter table dept_partition add partition(month='202304'),partition(month='202303');
-- expect: error
alter table dept_partition add partition(month='202306');
-- expect: error
alter table dept_partition drop partition(month='202306') partition(month='202305');
alter table dept_partition drop partition (month='202305'), partition (month='202306');
-- expect: error
alter table dept_partition drop if exists partitions (month='202309');
show partitions dept_partition;
-- expect: error
show partitions table dept_partition;
insert into table dept_partition partition(month='九月') values(50,'财务部','北京');
-- expect: error
insert into dept_partition values(50,'财务部','北京','202310');
-- expect: error [Error 10044]
insert into dept_partition partition(month='202310') select * from dept_partition;
insert overwrite table dept_partition partition(month='202310') select deptno,dname,loc from dept_partition where month='202309' union select 1,'x','y';
-- expect: error
insert overwrite dept_partition partition(month='202310') select 1,'x','y';
-- expect: error [Error 10096]
insert into dept_partition partition(month) select * from dept_partition;
insert into dept_partition partition(month='202311')(dname,deptno) values('法务',60);
-- expect: error
insert into dept_partition partition(month=concat('2023','12')) select 1,'x','y';
insert overwrite table dept_partition partition(month='202309') select deptno,dname,loc from dept_partition where 1=0;
select month,count(*),max(loc) from dept_partition group by month;
-- expect: error [Error 10035]
create table p2(id int,month string) partitioned by (month string);
-- expect: error
create table p2(id int) partitioned by (month);
-- expect: error [Error 10068]
create table p2 partitioned by (month string) as select 1 id;
create table p2 like dept_partition;
create table p3 as select * from dept_partition;
-- expect: error
show partitions p3;
desc p2;
alter table dept_partition partition(month='九月') rename to partition(month='202312');
-- expect: error
alter table dept_partition change month mon string;
alter table dept_partition add columns(note string comment '备注');
insert overwrite table dept_partition partition(month='202312') select 1,'a','b','新列';
select * from dept_partition where month>202310;
truncate table dept_partition partition(month='202308');
-- expect: error [Error 10294]
delete from dept_partition where month='202310';
-- expect: error [Error 10294]
update dept_partition set loc='x';
set hive.mapred.mode=strict;
-- expect: error
select * from dept_partition;
-- expect: error
select * from dept_partition limit 1;
-- expect: error
select * from dept_partition where month='202310' order by deptno;
-- expect: error
select * from p3 a,p3 b;
select count(*) from dept_partition where substr(month,1,4)='2023';
