-- 库存快照：分区维护、去重、对账
create table if not exists inv(sku string,qty int) partitioned by(dt string,wh string) row format delimited fields terminated by ',' stored as textfile;
alter table inv add partition(dt='20230101',wh='北京') partition(dt='20230101',wh='SH');
-- expect: error
alter table inv add partition(dt='20230101',wh='SH');
alter table inv add if not exists partition(dt=20230102,wh='SH');
insert into inv partition(dt='20230101',wh='SH') values('a',5),('a',5),('b,c',7),('d',null);
insert into inv partition(wh='北京',dt='20230101') values('a',1);
-- expect: error [Error 10006]
insert into inv partition(dt='20230102') values('a',1);
insert into inv partition(dt='20230102',wh) select sku,qty-2,wh from inv where dt='20230101' and sku<>'d';
select * from inv;
-- 去重后写回
insert overwrite table inv partition(dt='20230101',wh='SH') select distinct sku,qty from inv where dt='20230101' and wh='SH';
select coalesce(a.sku,b.sku) sku,nvl(b.q,0)-nvl(a.q,0) diff,case when a.sku is null then '新增' when b.sku is null then '消失' when a.q<=>b.q then '不变' else '变化' end from (select sku,sum(qty) q from inv where dt=20230101 group by sku) a full join (select sku,sum(qty) q from inv where dt=regexp_replace(date_add('2023-01-01',1),'-','') group by sku) b on a.sku=b.sku;
select * from inv where inv.dt in (select max(dt) from inv i);
alter table inv add columns(price decimal(5,2));
insert overwrite table inv partition(dt='20230102',wh='SH') select 'z',1,9.9;
insert overwrite table inv partition(dt='20230103',wh='SH') select 'z',1,9.9;
select * from inv where sku='z';
alter table inv partition(dt='20230103',wh='SH') rename to partition(dt='20230104',wh='上海');
alter table inv drop partition(wh='北京'),partition(dt='20990101');
truncate table inv partition(dt='20230101');
show partitions inv;
select dt,wh,count(*) from inv group by dt,wh;
select distinct dt from inv;
-- expect: error ParseException
alter table inv drop column price;
alter table inv replace columns(sku string,qty string);
alter table inv set tblproperties('comment'='库存','EXTERNAL'='TRUE');
show tblproperties inv('comment');
-- expect: error [Error 10146]
truncate table inv;
set hive.mapred.mode=strict;
-- expect: error
select * from inv;
-- expect: error
select * from inv where dt>'2023' order by sku;
-- expect: ordered
select * from inv where wh='上海' order by sku limit 1;
