-- 连续登录、留存、会话划分
create table user_login(uid string,login_time string) row format delimited fields terminated by ',';
INSERT INTO user_login VALUES ('甲','2023-02-27 08:00:00'),('甲','2023-02-27 08:20:10'),('甲','2023-02-28 23:59:59'),('甲','2023-03-01 00:10:00'),('甲','2023-03-03 09:00:00'),
('乙','2023-02-27 12:00:00'),('乙','2023-03-01 12:00:00'),('乙','2023-03-02 12:00:00'),('丙','2023-02-28 01:00:00'),('丙',NULL),('丁','2023-03-12 01:50:00'),('丁','2023-03-12 03:05:00');
with t1 as (select distinct uid,to_date(login_time) dt from user_login where login_time is not null),
t2 as (select uid,dt,date_sub(dt,row_number() over(partition by uid order by dt)) flag from t1)
select uid,min(dt) start_dt,max(dt) end_dt,count(*) days from t2 group by uid,flag having count(*)>=2;
select uid,dt,datediff(lead(dt,2,'9999-12-31') over(partition by uid order by dt),dt) from (select uid,substr(login_time,1,10) dt from user_login group by uid,substr(login_time,1,10)) t;
select uid,lag(dt,1,'1970-01-01') over(partition by uid order by dt) from (select distinct uid,to_date(login_time) dt from user_login) t;
select uid,to_date(login_time) dt,row_number() over(partition by uid order by to_date(login_time)) rn from user_login group by uid,to_date(login_time);
-- expect: error [Error 10004]
select uid,to_date(login_time) dt from user_login group by uid,dt;
select uid,date(login_time),count(*) from user_login group by uid,date(login_time);
select f.first_dt,count(distinct f.uid) new_cnt,count(distinct if(datediff(l.login_time,f.first_dt)=1,l.uid,null)) d1,
 concat(cast(count(distinct case when datediff(l.login_time,f.first_dt) between 1 and 3 then l.uid end)*100/count(distinct f.uid) as decimal(10,2)),'%') rate
from (select uid,min(date_format(login_time,'yyyy-MM-dd')) first_dt from user_login group by uid) f left join user_login l on f.uid=l.uid group by f.first_dt;
select uid,login_time,concat(uid,'-',sum(if(ts-pre>1800,1,0)) over(partition by uid order by ts)) session_id
from (select *,unix_timestamp(login_time) ts,lag(unix_timestamp(login_time),1,0) over(partition by uid order by login_time) pre from user_login) a;
select a.uid,a.login_time from user_login a left join user_login b on a.uid=b.uid and to_date(a.login_time)=date_add(b.login_time,1) where b.uid is not null;
select uid,count(*) over(partition by uid order by unix_timestamp(login_time) range between 172800 preceding and current row) from user_login;
select uid,count(*) over(partition by uid order by cast(login_time as date) range between 2 preceding and current row) from user_login;
-- expect: error
select uid,count(*) over(partition by uid order by login_time range between interval 2 days preceding and current row) from user_login;
select distinct uid,first_value(login_time) over(partition by uid order by login_time desc) from user_login;
select uid,count(distinct to_date(login_time)) over(partition by uid) from user_login;
select uid,size(collect_set(to_date(login_time)) over(partition by uid order by login_time)) from user_login;
-- expect: ordered
select hour(login_time) h,count(*) from user_login group by hour(login_time) order by h;
select case when hour(login_time)<6 then '凌晨' when hour(login_time)<12 then '上午' else '其他' end as period,count(1) from user_login group by case when hour(login_time)<6 then '凌晨' when hour(login_time)<12 then '上午' else '其他' end;
select date_add('2023-02-26',pos) dt from (select posexplode(split(space(datediff('2023-03-02','2023-02-26')),' ')) as (pos,v)) t;
select date_add('2023-02-26',pos) dt from (select posexplode(split(repeat('o',3),'')) as (pos,v)) t;
-- expect: error [Error 10014]
select uid,date_sub(min(login_time),count(*)) from user_login group by uid;
-- expect: error [Error 10014]
select uid,to_date(login_time)-1 from user_login;
select uid,max(login_time)-min(login_time) from user_login group by uid;
select uid,cast(max(login_time) as timestamp)-cast(min(login_time) as timestamp) from user_login group by uid;
-- expect: error
with t as (select 1 a); 
-- expect: error [Error 10001]
select * from t;
