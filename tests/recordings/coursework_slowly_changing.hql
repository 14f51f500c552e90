-- 订单拉链：按结束日期分区
set hive.exec.dynamic.partition.mode = nonstrict ;
create table ods_order(id int,status string,amt decimal(16,2),mtime timestamp) partitioned by(dt string);
insert into ods_order partition(dt='2023-08-20') values(1,'创建',10.5,'2023-08-20 10:00:00'),(2,'创建',99.999,'2023-08-20 11:00:00.5');
insert into ods_order partition(dt) values(1,'支付',10.5,'2023-08-21 09:00:00','2023-08-21'),(1,'完成',10.5,'2023-08-21 19:00:00','2023-08-21'),(3,'创建',0,'2023-08-21 12:00:00','2023-08-21');
create table dim_order_zip(id int,status string,amt decimal(16,2),start_date string,end_date string) partitioned by(dt string) stored as orc;
insert overwrite table dim_order_zip partition(dt='9999-12-31') select id,status,amt,to_date(mtime),'9999-12-31' from ods_order where dt='2023-08-20';
with tmp as (select old.id old_id,old.status old_status,old.amt old_amt,old.start_date old_start,new.id new_id,new.status new_status,new.amt new_amt,new.start_date new_start
 from (select * from dim_order_zip where dt='9999-12-31')old full outer join
 (select * from (select id,status,amt,dt start_date,row_number() over(partition by id order by mtime desc) rn from ods_order where dt='2023-08-21')t where rn=1)new on old.id=new.id)
insert overwrite table dim_order_zip partition(dt)
select nvl(new_id,old_id),nvl(new_status,old_status),nvl(new_amt,old_amt),nvl(new_start,old_start),'9999-12-31','9999-12-31' dt from tmp
union all
select old_id,old_status,old_amt,old_start,cast(date_add('2023-08-21',-1) as string),cast(date_add('2023-08-21',-1) as string) dt from tmp where new_id is not null and old_id is not null;
select * from dim_order_zip;
show partitions dim_order_zip;
-- expect: error
select id,end_date from dim_order_zip union all select id,date_sub(dt,1) from ods_order;
select id,datediff(end_date,start_date),date_sub(end_date,1),unix_timestamp(end_date,'yyyy-MM-dd'),least(end_date,'2023-08-31') from dim_order_zip where start_date<='2023-08-20' and end_date>='2023-08-20';
select id,status,mtime,coalesce(lead(mtime) over(partition by id order by mtime)-interval '1' second,timestamp '9999-12-31 23:59:59') e,md5(concat_ws('|',status,cast(amt as string))),hash(id,status,amt) from ods_order;
-- 累积型快照
select id,str_to_map(concat_ws(',',collect_set(concat(status,'=',mtime))),',','=')['支付'] from ods_order group by id;
-- expect: error
insert into ods_order select * from ods_order;
select count(*) from ods_order;
-- expect: error [Error 10044]
insert overwrite table dim_order_zip partition(dt='2023-08-22') select * from dim_order_zip;
insert overwrite table dim_order_zip partition(dt) select * from dim_order_zip where 1=0;
select dt,count(*) from dim_order_zip group by dt;
