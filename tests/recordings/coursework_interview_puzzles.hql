-- 面试题：同时在线、共同好友、区间合并、漏斗
create table live(id int,stt string,edt string);
insert into live values(1,'2023-06-14 12:12:12','2023-06-14 18:12:12'),(2,'2023-06-14 13:12:12','2023-06-14 16:12:12'),(3,'2023-06-14 16:12:12','2023-06-14 20:12:12'),(1,'2023-06-14 21:00:00','2023-06-14 22:00:00');
select max(n) from(select sum(p)over(order by dt,p)n from(select stt dt,1 p from live union all select edt,-1 from live)a)b;
select min(stt),max(edt) from (select *,sum(if(pre is null or stt>pre,1,0)) over(order by stt) g from (select *,max(edt) over(order by stt rows between unbounded preceding and 1 preceding) pre from live) a) b group by g;
create table friend(u char(2),fs string);
insert into friend values('A','B,C,D'),('B','A,C'),('C','A,B,D'),('D','');
with e as(select u,f from friend lateral view explode(split(fs,','))t as f)
select a.u,b.u,sort_array(collect_set(a.f)) common from e a join e b on a.f=b.f where a.u<b.u group by a.u,b.u;
with e as(select u,f from friend lateral view explode(split(fs,','))t as f)
select concat(least(u,f),'-',greatest(u,f)),count(*)=2 from e group by concat(least(u,f),'-',greatest(u,f));
-- expect: error
with recursive r as (select 1 n union all select n+1 from r where n<3) select * from r;
-- expect: error
with a as (select 1 x) with b as (select 2 y) select * from a,b;
-- expect: error
with a(x) as (select 1) select * from a;
create table visit(userId string,visitDate string,visitCount int);
insert into visit values('u01','2023/1/21',5),('u02','2023/1/23',6),('u01','2023/1/23',6),('u01','2023/2/21',8),('u02','2023/12/2',null),('u03','2023/2/22',4);
select userid,mn,cnt,sum(cnt) over(partition by userid order by mn) from (select userId,date_format(regexp_replace(visitDate,'/','-'),'yyyy-MM') mn,sum(visitCount) cnt from visit group by userId,date_format(regexp_replace(visitDate,'/','-'),'yyyy-MM')) t;
-- expect: ordered
select a.userid,a.visitdate,sum(b.visitcount) from visit a inner join visit b on a.userid=b.userid where b.visitdate<=a.visitdate group by a.userid,a.visitdate order by a.userid,a.visitdate;
select userid,last_value(visitcount,true) over(partition by userid order by visitdate desc) from visit;
select avg(visitcount) from (select visitcount,row_number() over(order by visitcount) r,count(*) over() n from visit where visitcount is not null) t where r in (floor((n+1)/2),ceil((n+1)/2));
select avg(visitcount) from (select visitcount,row_number() over(order by visitcount) r,count(*) over() n from visit) t where r in (n/2,n/2+1);
select userid,round(exp(sum(ln(visitcount))),6),(sum(visitcount)-max(visitcount)-min(visitcount))/(count(*)-2) from visit group by userid;
select userid from visit v where visitcount in (select max(visitcount) from visit w where w.userid=v.userid);
select userid,sum(visitcount) from visit group by userid having sum(visitcount) in (select visitcount from visit);
select userid from visit where (userid,visitcount) in (('u01',5),('u02',6));
-- expect: error
select userid from visit where (userid,visitcount) in (select userid,max(visitcount) from visit group by userid);
select step,n,n/first_value(n) over(order by step),1-n/lag(n,1,n) over(order by step) from (select stack(3,'1浏览',100,'2加购',40,'3支付',10) as (step,n)) f;
select userid,rank() over(order by sum(visitcount) desc)+0 r from visit group by userid order by r,userid limit 1 offset 1;
-- expect: error [Error 10002]
select userid,sum(row_number() over(order by visitdate)) from visit group by userid;
-- expect: error
select userid as user_id,count(*) as 'cnt' from visit group by userid;
