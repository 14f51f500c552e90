-- 打车订单：取消率、高峰、司机在线时长
SET hivevar:day=2021-10-01;
SET min_fare=10;
create table trips(id int,driver int,city string,order_time timestamp,start_time timestamp,finish_time timestamp,km double,fare decimal(6,1),grade tinyint) stored as rcfile;
insert into trips values(1,201,'北京','${day} 07:00:20','${day} 07:05:00','${day} 07:31:30',10.5,38,5),(2,201,'北京','${day} 08:59:59',null,'${day} 09:01:00',null,null,null),(3,202,'上海','${day} 23:50:00','${day} 23:55:10','2021-10-02 00:40:00',33.33,120.55,4),(4,null,'上海','2021-10-04 17:00:00',null,null,0,0,null);
select city,round(avg(if(start_time is null,1,0)),3) cancel_rate,avg(grade),sum(fare)/sum(km),round(sum(fare)/count(distinct driver),3) from trips where to_date(order_time)>='${hivevar:day}' group by city;
select id from trips where fare>${hiveconf:min_fare} and date(order_time)=${day};
select id,(unix_timestamp(finish_time)-unix_timestamp(start_time))/60,finish_time-start_time,cast(finish_time as double)-cast(start_time as double),from_unixtime(unix_timestamp(finish_time)-unix_timestamp(start_time),'mm:ss'),datediff(finish_time,start_time),minute(finish_time-start_time) from trips;
-- expect: error [Error 10011]
select timestampdiff(minute,start_time,finish_time) from trips;
-- expect: error [Error 10014]
select date_add(order_time,interval 1 day) from trips;
select case when date_format(order_time,'HH:mm:ss') between '07:00:00' and '08:59:59' then '早高峰' when hour(order_time) in (17,18,19) then '晚高峰' else '其他' end period,from_unixtime(floor(unix_timestamp(order_time)/900)*900) slot,date_format(order_time,'%Y-%m') from trips;
select from_unixtime(floor(unix_timestamp(order_time)/900)*900,'HH:mm') slot,substr(order_time,12,5),date_format(order_time,'u')<6,order_time+interval '1 2:30:00' day to second,order_time - 1 days from trips;
-- expect: error
select city,max(n) from (select city,sum(f) over(partition by city order by t,f desc) n from (select city,order_time t,1 f from trips union all select city,coalesce(start_time,finish_time,'2099-01-01'),-1 from trips)a)b group by city;
select nvl(cast(driver as string),'总体'),count(*),round(avg(grade),1) from trips where driver is not null group by driver with rollup;
select driver,sum(fare*0.8)-2.5*count(*),max(13+greatest(km-3,0)*2.3),ceiling(sum(km)) from trips group by driver;
select id from trips where year(order_time)=year(current_date)-100 or order_time>current_timestamp() or datediff(current_date(),order_time)<0;
-- expect: error [Error 10011]
select now();
create table trips_bak like trips;
insert into trips_bak(id,city) select id,city from trips where driver is null;
select * from trips_bak;
