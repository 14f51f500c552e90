-- 连续签到领金币；允许间断一天的连续
create table sign(user_id string,ts string,ok boolean);
insert into sign values('甲','2022-02-26 08:00:00',true),('甲','2022-02-27 23:59:59',true),('甲','2022-02-28 00:00:01',true),('甲','2022-03-01 09:00:00',false),('甲','2022-03-02 09:00:00',true),('乙','2021-12-31 10:00:00',true),('乙','2022-01-01 10:00:00',true),('乙','2022-01-01 10:00:40',true),('乙','2022-01-05 10:00:00',null);
-- expect: ordered
with t1 as (select distinct user_id,to_date(ts) d from sign where ok),
t2 as (select *,date_sub(d,row_number() over(partition by user_id order by d)) as grp from t1),
t3 as (select user_id,d,row_number()over(partition by user_id,grp order by d)%7 n from t2)
select user_id,date_format(d,'yyyyMM') month,sum(case n when 3 then 3 when 0 then 7 else 1 end) coin from t3 group by user_id,date_format(d,'yyyyMM') order by month,user_id;
-- expect: error [Error 10014]
select user_id,max(days) from(select user_id,g,datediff(max(ts),min(ts))+1 days from(select *,sum(if(datediff(ts,pre)>2,1,0))over(partition by user_id order by ts)g from(select *,lag(ts,1,'1970-01-01')over(partition by user_id order by ts)pre from sign)a)b group by user_id,g)c group by user_id;
select user_id,max(n) from(select user_id,g,datediff(max(ts),min(ts))+1 n from(select *,sum(if(datediff(ts,pre)>2,1,0))over(partition by user_id order by ts)g from(select *,lag(ts,1,'1970-01-01')over(partition by user_id order by ts)pre from sign)a)b group by user_id,g)c group by user_id;
select user_id,ts,count(*) over(partition by user_id order by unix_timestamp(ts) range between 60 preceding and current row),count(*) over(partition by user_id order by to_date(ts) range between 2 preceding and current row) from sign;
select user_id,ok,min(ts),max(ts),count(1) from (select *,row_number() over(partition by user_id order by ts)-row_number() over(partition by user_id,ok order by ts) g from sign) t group by user_id,ok,g;
-- expect: error [Error 10002]
select user_id,ts from sign where row_number() over(partition by user_id order by ts)=1;
-- expect: error
select user_id,row_number() over(partition by user_id order by ts) rn from sign having rn=1;
-- expect: error ParseException
select * from (select user_id,row_number() over(partition by user_id order by ts) rn from sign) where rn=1;
-- 补全缺失的日期
select user_id,date_add(s,pos) from (select user_id,min(to_date(ts)) s,max(to_date(ts)) e from sign group by user_id) t lateral view posexplode(split(repeat(',',datediff(e,s)),',')) p as pos,v;
select user_id,max(length(run)) from (select user_id,regexp_replace(concat_ws('',sort_array(collect_list(concat('<',ts,'>',if(ok,1,0))))),'<.*?>','') s from sign group by user_id) t lateral view explode(split(s,'0+')) x as run group by user_id;
select count(ok),max(ok),sum(if(ok,1,0)) from sign;
select user_id from sign where ok=1 and ok!='false';
-- expect: error
select user_id,sum(ok) from sign group by user_id;
select distinct user_id,first_value(ts) over(partition by user_id order by ts) from sign;
