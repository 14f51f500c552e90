-- 电商指标：打折天数、复购率、价格变更、搭配购买
create table promo(brand string,stt date,edt date);
insert into promo values('oppo','2021-06-05','2021-06-09'),('oppo','2021-06-11','2021-06-21'),('华为','2021-06-05','2021-06-26'),('华为','2021-06-09','2021-06-15'),('华为','2021-06-17','2021-06-28');
select brand,sum(if(days>=0,days+1,0)) from (select brand,datediff(edt,if(maxEdt is null,stt,if(stt>maxEdt,stt,date_add(maxEdt,1)))) days from (select *,max(edt) over(partition by brand order by stt rows between UNBOUNDED PRECEDING and 1 PRECEDING) maxEdt from promo)t1)t2 group by brand;
select brand,count(distinct date_add(stt,i)) from promo lateral view posexplode(split(space(datediff(edt,stt)),'')) t as i,x group by brand;
select brand,greatest(stt,'2021-06-10'),least(edt,date'2021-06-20'),nvl(lag(edt) over(partition by brand order by stt),'无') from promo;
create table detail(`order_id` string,`user_id` string,`sku_id` string,`create_date` date,`price` decimal(16, 2),`sku_num` int);
INSERT overwrite table detail values ('1','101','1','2021-09-27',2000.00,2),('1','101','3','2021-09-27',5000.00,5),('2','101','1','2021-09-28',2000.00,9),('2','101','3','2021-09-28',5000,1),('3','102','10','2021-10-01',33.3,3),('4','103','1','2020-10-08',1999.5,1);
-- expect: ordered
select sku_id,cast(sum(if(n>=2,1,0))/count(*) as decimal(16,2)) cpr from (select sku_id,user_id,count(distinct order_id) n from detail group by sku_id,user_id)t group by sku_id order by cpr desc,sku_id;
select a.sku_id,b.sku_id,count(*) from detail a join detail b on a.order_id=b.order_id and a.sku_id<b.sku_id group by a.sku_id,b.sku_id;
select user_id from detail group by user_id having array_contains(collect_set(sku_id),'1') and !array_contains(collect_set(sku_id),'3');
-- expect: error [Error 10016]
select user_id from detail group by user_id having array_contains(collect_set(sku_id),1);
-- expect: error ParseException
select user_id,create_date,sum_so_far,case when sum_so_far>=0 and sum_so_far<10000 then '普通会员' when 10000<=sum_so_far<30000 then '青铜会员' else '白银会员' end vip from (select user_id,create_date,sum(sum(price*sku_num)) over(partition by user_id order by create_date) sum_so_far from detail group by user_id,create_date) t;
select nvl(t2.sku_id,'没有第二名') from (select 1) t1 left join (select sku_id,dense_rank() over(order by sum(sku_num) desc) rk from detail group by sku_id) t2 on t2.rk=2;
select user_id,ntile(2) over(order by max(create_date) desc) r,ntile(2) over(order by count(distinct order_id),user_id) f,sum(price*sku_num)/count(distinct order_id) m from detail group by user_id;
select sku_id,price-lag(price,1,0) over(partition by sku_id order by create_date),avg(price) over(partition by sku_id),lag(price,1,0.005) over(partition by sku_id order by create_date) from detail;
-- expect: ordered
select sku_id,map('2020',sum(if(year(create_date)=2020,sku_num,0)),'2021',sum(if(year(create_date)=2021,sku_num,0))) from detail group by sku_id order by cast(sku_id as int);
