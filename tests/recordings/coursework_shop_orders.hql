-- 订单分析：累计、同比环比、占比
create table orders(order_id bigint,name string,orderdate date,cost decimal(10,2),qty int,city varchar(10));
insert into orders values(1,'小张','2022-01-01',10.5,1,'北京'),(2,'小李','2022-01-02',15,2,'上海'),(3,'小张','2022-02-03',23.456,3,'北京'),(4,'小李','2022-04-04',29,1,'上海'),(5,'小张','2023-01-05',46,4,'北京'),(6,'小王','2023-02-06',42,0,null),(7,'小王','2023-02-06',null,2,'深圳'),(8,'小赵','2023-2-30',8,1,'深圳');
select name,count(*) over () from orders where substring(orderdate,1,7) = '2022-01' group by name;
select order_id,sum(cost) over(partition by month(orderdate)) s1,sum(cost) over(partition by name order by orderdate) s2,avg(cost) over(order by order_id rows 2 preceding) s3,
sum(cost) over(order by order_id rows between 1 PRECEDING AND 1 FOLLOWING) s4,max(cost) over(order by order_id rows between current row and UNBOUNDED FOLLOWING) from orders;
select * from (select name,cost,ntile(5) over(order by orderdate,order_id) sorted from orders) t where sorted = 1;
select mon,amt,lag(amt) over(order by mon) pre,round((amt-lag(amt) over(order by mon))/lag(amt) over(order by mon)*100,2) mom,amt/sum(amt) over() from (select date_format(orderdate,'yyyy-MM') mon,sum(cost) amt from orders group by date_format(orderdate,'yyyy-MM')) t;
select year(orderdate) y,sum(cost),sum(sum(cost)) over(order by year(orderdate)),sum(cost)/sum(sum(cost)) over() from orders group by year(orderdate);
-- expect: error
select name,sum(cost) over(partition by name) from orders group by name;
select cost*qty,cost/qty,cost*0.85,cost%2,-cost,round(cost),cast(cost as int),cost+1e0,format_number(cost*1000,1),ceil(cost/10),qty/2,qty*1.1 from orders;
select sum(cost*qty)/sum(qty),avg(cost),avg(qty),sum(distinct qty),variance(cost),sum(cost)*1.0/count(*) from orders;
select nvl(city,'合计'),name,sum(cost),grouping__id from orders group by city,name with rollup;
select city,year(orderdate),count(*),grouping(city) from orders group by cube(city,year(orderdate));
select city,name,count(distinct order_id),grouping__id from orders group by city,name grouping sets(city,name,()) order by grouping__id,city,name;
-- expect: error [Error 10213]
select city,name,sum(qty) from orders group by city grouping sets((city,name));
select order_id,last_value(cost) over w,first_value(city,true) over w,percent_rank() over w,cume_dist() over w from orders window w as (partition by name order by orderdate,order_id);
select order_id,lag(cost,1,0) over(order by order_id),lead(qty,1,'无') over(order by order_id),lag(city,1,'这是一个很长很长的默认城市名') over(order by order_id) from orders;
-- expect: error
select order_id,row_number() over(order by cost rows between 1 preceding and current row) from orders;
-- expect: error
select order_id,row_number() from orders;
-- expect: error
select order_id,sum(cost) over(order by order_id rows between 1 following and 1 preceding) from orders;
-- expect: error
select order_id,sum(cost) over(partition by name,order by order_id) from orders;
-- expect: error
select order_id,nth_value(cost,2) over(order by order_id) from orders;
select order_id from orders where orderdate between '2022-01-01' and '2022-02' or orderdate like '2023-01%';
select order_id from orders where orderdate>20220101;
select order_id,case when cost>20 then cost else '便宜' end,if(qty>1,cost,0),coalesce(cost,qty,0.0),nvl(orderdate,'未知') from orders;
select order_id,case when cost>20 then cost else 0 end,case when qty>1 then 1 else 0.5 end,case when qty=0 then null else city end from orders;
-- expect: error [Error 10016]
select case when qty>1 then true else 0 end from orders;
-- expect: error
select sum(qty>1) from orders;
select quarter(orderdate),concat(year(orderdate),'Q',ceil(month(orderdate)/3)),trunc(orderdate,'YY'),last_day(orderdate),add_months(orderdate,-12),pmod(datediff(orderdate,'1970-01-04'),7),date_sub(next_day(orderdate,'MO'),7) from orders;
