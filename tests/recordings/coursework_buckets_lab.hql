-- 分桶与抽样
set hive.enforce.bucketing=true;
set mapreduce.job.reduces=-1;
create table stu(id int, name string);
insert into stu values(1001,'甲'),(1002,'乙'),(1003,'丙'),(1004,'丁'),(1005,'戊'),(1006,'己'),(1007,'庚'),(1008,'辛'),(-3,'负'),(null,'空');
create table stu_buck(id int, name string) clustered by(id) sorted by (id desc) into 4 buckets row format delimited fields terminated by '\t';
insert into table stu_buck select id, name from stu;
select id,regexp_extract(input__file__name,'[^/]+$',0) f,block__offset__inside__file from stu_buck;
select * from stu_buck tablesample(bucket 1 out of 4 on id);
select * from stu_buck tablesample(bucket 2 out of 2) s where s.id>0;
select * from stu_buck tablesample(bucket 2 out of 8 on id);
select * from stu_buck tablesample(bucket 1 out of 3 on name);
-- expect: error [Error 10061]
select * from stu_buck tablesample(bucket 5 out of 4 on id);
select * from stu_buck tablesample(bucket 0 out of 4 on id);
-- expect: error
select * from stu_buck s tablesample(bucket 1 out of 4 on id);
-- expect: error [Error 10060]
select * from stu tablesample(bucket 1 out of 4);
select * from stu tablesample(3 rows);
select count(*) from stu tablesample(100 percent);
select * from stu tablesample(bucket 1 out of 2 on rand(5));
select * from stu order by rand(1) limit 3;
select * from stu where rand(2)<0.5;
select id,pmod(hash(id),4),hash(name),(hash(name) & 2147483647) % 3 from stu;
-- expect: error [Error 10002]
create table b2(id int) clustered by(uid) into 2 buckets;
-- expect: error
create table b2(id int) clustered by(id int) into 2 buckets;
-- expect: error
create table b2(id int) clustered by(id) into 2 buckets partitioned by(d string);
-- expect: error [Error 10002]
create table b2(id int) partitioned by(d string) clustered by(d) into 2 buckets;
create table by_name(id int,name string) clustered by(name) into 2 buckets stored as orc;
insert overwrite table by_name select * from stu cluster by(name);
insert into by_name values(1,'再来');
select name,substring_index(INPUT__FILE__NAME,'/',-1) from by_name;
set mapreduce.job.reduces=3;
select * from stu distribute by id sort by id desc;
select * from stu cluster by name;
-- expect: error
select * from stu cluster by id desc;
-- expect: error
select * from stu sort by id distribute by id;
-- expect: error
select * from stu distribute by id order by id;
-- expect: error
select * from stu cluster by id sort by name;
-- expect: error [Error 10004]
select name from stu distribute by id;
-- expect: error [Error 10004]
select name from stu sort by id;
-- expect: ordered
select * from stu order by id desc limit 3;
set hive.optimize.bucketmapjoin = true;
select /*+ MAPJOIN(b) */ a.id,b.name,1 from stu_buck a join stu_buck b on a.id=b.id where a.id%2=0;
select /*+ mapjoin(c) */ a.id from stu a left semi join stu_buck b on (a.id=b.id and b.name>'己');
-- expect: error [Error 10004]
select a.id,b.name from stu a left semi join stu_buck b on a.id=b.id;
