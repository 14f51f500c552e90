-- 新增、留存、回流、沉默用户
create table act(uid bigint comment '用户id',dt date comment '日期')comment'活跃表';
insert into act values(1,'2021-11-01'),(2,'2021-11-01'),(3,'2021-11-01'),(1,'2021-11-02'),(1,'2021-11-02'),(4,'2021-11-02'),(2,'2021-11-04'),(4,'2021-11-03'),(1,'2021-11-08'),(3,'2021-12-01');
create temporary table first_day as select uid,min(dt) reg from act group by uid;
select reg,count(distinct f.uid) `新增`,count(distinct if(datediff(dt,reg)=1,a.uid,null)) d1,count(distinct case when datediff(dt,reg)=3 then a.uid end) d3,
 concat(round(count(distinct if(datediff(dt,reg)=1,a.uid,null))*100/count(distinct f.uid),2),'%') rate,
 cast(count(distinct if(datediff(dt,reg) between 1 and 7,a.uid,null))/count(distinct f.uid) as decimal(16,2)) w
from first_day f left join act a on f.uid=a.uid group by reg;
select a.dt,round(count(distinct b.uid)*1.0/count(distinct a.uid),4) from act a left join act b on a.uid=b.uid and b.dt=date_add(a.dt,1) group by a.dt;
-- expect: error
select dt,count(*) dau,sum(count(*)) over(order by dt),round(avg(dt=reg),2) from act a join first_day f on a.uid=f.uid group by dt;
select dt,count(*) dau,sum(count(*)) over(order by dt),sum(cast(dt=reg as int)) from act a join first_day f on a.uid=f.uid group by dt;
-- 周活、月活
select concat(date_add(next_day(dt,'MO'),-7),'_',date_add(next_day(dt,'MO'),-1)) wk,count(distinct uid) from act group by concat(date_add(next_day(dt,'MO'),-7),'_',date_add(next_day(dt,'MO'),-1));
select substr(dt,1,7) mn,size(collect_set(uid)) from act group by substr(dt,1,7);
select recent_days,count(distinct uid) from act lateral view explode(Array(1,7,30)) tmp as recent_days where dt>=date_add('2021-11-08',-recent_days+1) and dt<='2021-11-08' group by recent_days;
select uid,dt,count(distinct dt) over(partition by uid),size(collect_set(dt) over(partition by uid order by dt)) from act;
select uid,max(datediff(nxt,dt)) from (select uid,dt,lead(dt,1,'2021-12-31') over(partition by uid order by dt) nxt from act)t group by uid;
select uid,case when datediff('2021-12-01',max(dt))>=25 then '流失' when min(dt)=max(dt) then '沉默' else '忠实' end,if(max(dt)>'2021-11-05',max(dt),'很久以前') from act group by uid;
select uid,sum(pow(2,datediff(dt,'2021-11-01'))),bin(cast(sum(distinct shiftleft(1,datediff(dt,'2021-11-01'))) as bigint)) from act group by uid;
-- expect: error [Error 10014]
select uid,date_sub(dt,count(*)) from act group by uid,dt;
select uid from act where dt between 20211101 and 20211102;
