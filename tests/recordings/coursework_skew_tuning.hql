-- 调优：数据倾斜、map join、小文件
set hive.execution.engine=mr;
SET hive.exec.mode.local.auto=true;
set hive.cli.print.header=true;
set hive.fetch.task.conversion=more;
set hive.exec.parallel=true;
set mapreduce.map.memory.mb = 1024;
set hive.merge.mapredfiles = true;
set hive.exec.reducers.bytes.per.reducer=256000000;
-- expect: error
set hive.exec.reducers.max=abc;
-- expect: error
set hive.auto.convert.joins=true;
set hive.map.aggr=yes;
-- expect: error
set hive.fetch.task.conversion=all;
set hive.exec.parallel;
set mapred.reduce.tasks= 2;
set mapreduce.job.reduces;
create table log(user_id string,page string,ms int);
create table users(user_id int,name string);
insert into log values('1','a',10),('1','a',20),('1','b',30),('01','b',5),('2','a',7),(null,'c',1),(null,'c',2),('','c',3),('x9','d',4),('2.0','d',6);
insert into users values(1,'一号'),(2,'二号'),(3,'三号'),(null,'无名');
select l.user_id,u.name from log l join users u on l.user_id=u.user_id;
select l.user_id,u.name from users u left join log l on l.user_id=cast(u.user_id as string);
select l.page,u.name from log l left join users u on case when l.user_id is null then concat('hive',rand()) else l.user_id end = u.user_id;
select l.page,u.name from log l full join users u on nvl(l.user_id,rand()+100) = u.user_id;
select l.page,u.name from log l join users u on l.user_id<=>cast(u.user_id as string);
select l.ms,u.name from log l join users u on l.user_id=u.user_id or l.ms=u.user_id;
select l.ms,u.name from log l left join users u on l.ms between u.user_id and u.user_id+1;
-- expect: error
SELECT * FROM log a JOIN users b ON a.user_id IS NOT NULL AND a.user_id = b.user_id UNION ALL SELECT * FROM log a WHERE a.user_id IS NULL;
select split(k,'_')[0] page,sum(c) from (select k,count(*) c from (select concat(page,'_',cast(rand()*3 as int)) k from log) a group by k) b group by split(k,'_')[0];
select l.ms,u.name from (select *,floor(rand()*2) salt from log) l join (select * from users lateral view explode(array(0,1)) t as salt) u on l.user_id=u.user_id and l.salt=u.salt;
select count(user_id),count(*) from (select user_id from log group by user_id) a;
set hive.groupby.skewindata=true;
select page,count(distinct user_id),sum(ms) from log group by page;
-- expect: error [Error 10022]
select count(distinct user_id),count(distinct page) from log;
set hive.groupby.skewindata=false;
set hive.auto.convert.join=false;
explain select page,count(*) c from log group by page order by c desc limit 3;
explain select /*+ STREAMTABLE(a) */ a.page from log a join log b on a.user_id=b.user_id join log c on c.page=b.page;
explain select u.name,count(distinct page) from log l left join users u on l.user_id=u.user_id where ms>3 group by u.name;
explain select * from (select *,row_number() over(partition by page order by ms) rn from log) t where rn=1;
explain select * from users where user_id not in (1,2) limit 1;
analyze table log compute statistics;
select * from log l join users u where l.user_id=u.user_id and ms>10;
select * from log natural join users;
-- expect: error [Error 10009]
select * from log l left join users u on l.user_id=x.user_id;
-- expect: error
select * from log l outer join users u on l.user_id=u.user_id;
