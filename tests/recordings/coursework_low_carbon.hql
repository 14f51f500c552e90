-- 蚂蚁森林：申领植物、低碳排名
create table user_low_carbon(user_id String,data_dt String,low_carbon int) row format delimited fields terminated by '\t';
create table plant_carbon(plant_id string,plant_name String,low_carbon int);
set hive.exec.mode.local.auto=true;
insert into user_low_carbon values('u_001','2017/1/1',10),('u_001','2017/1/2',150),('u_001','2017/1/3',110),('u_001','2017/1/4',50),('u_001','2017/1/4',60),('u_002','2017/1/2',220),('u_002','2017/10/3',300),('u_003','2017/9/30',17);
insert into plant_carbon values('p002','沙柳',19),('p004','胡杨',215);
-- expect: ordered
select user_id,plant_count,plant_count-lead(plant_count,1,0) over(order by plant_count desc) less_count from
(select user_id,floor((sum_low_carbon-t2.low_carbon)/t3.low_carbon) plant_count from
(select user_id,sum(low_carbon) sum_low_carbon from user_low_carbon where datediff(regexp_replace(data_dt,"/","-"),"2017-10-1")<0 group by user_id order by sum_low_carbon desc limit 11)t1,
(select low_carbon from plant_carbon where plant_id='p004')t2,
(select low_carbon from plant_carbon where plant_name='沙柳')t3)t4 order by plant_count desc limit 10;
select user_id,data_dt from user_low_carbon where data_dt<'2017/10/1';
create table t1 as select user_id,date_format(regexp_replace(data_dt,'/','-'),'yyyy-MM-dd') data_dt,sum(low_carbon) from user_low_carbon group by user_id,data_dt having sum(low_carbon)>100;
select user_id,`_c2` from t1;
-- expect: error ParseException
select user_id,_c2 from t1;
-- expect: error ParseException
select u.* from (select user_id,data_dt from (select user_id,data_dt,datediff(data_dt,lag(data_dt,2,'1970-01-01') over(partition by user_id order by data_dt)) lag2,datediff(data_dt,lag(data_dt,1,'1970-01-01') over(partition by user_id order by data_dt)) lag1,datediff(data_dt,lead(data_dt,1,'1970-01-01') over(partition by user_id order by data_dt)) lead1,datediff(data_dt,lead(data_dt,2,'1970-01-01') over(partition by user_id order by data_dt)) lead2 from t1)t3
where (lag2=2 and lag1=1) or (lag1=1 and lead1=-1) or (lead1==-1 && lead2=-2))t4 join user_low_carbon u on t4.user_id=u.user_id;
select u.* from (select *,count(*) over(partition by user_id,date_sub(data_dt,rk)) c from (select *,rank() over(partition by user_id order by data_dt) rk from t1) a) b join user_low_carbon u on b.user_id=u.user_id and b.data_dt=date_format(regexp_replace(u.data_dt,'/','-'),'yyyy-MM-dd') where c>=3;
select user_id,from_unixtime(unix_timestamp(data_dt,'yyyy/mm/dd'),'yyyy-mm-dd'),from_unixtime(unix_timestamp(data_dt,'yyyy/M/d'),'YYYY-MM-DD hh'),split(data_dt,'/')[1]+0 from user_low_carbon;
select user_id,sum(low_carbon) s,sum(low_carbon) div 19,mod(sum(low_carbon),19) from user_low_carbon group by user_id sort by s desc limit 2;
-- expect: error ParseException
select user_id，low_carbon from user_low_carbon;
-- expect: error ParseException
select user_id,count(*) from user_low_carbon group by user_id where low_carbon>1;
