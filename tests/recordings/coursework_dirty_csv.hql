-- Cleaning a CSV exported from a spreadsheet
create table sales_raw(id int,name string,price decimal(8,2),qty int,sold timestamp,vip boolean) row format delimited fields terminated by ',';
load data local inpath '${hivevar:data}/coursework/sales.csv' into table sales_raw;
select * from sales_raw;
alter table sales_raw set tblproperties("skip.header.line.count"="1");
select count(*),count(id),count(name),sum(price),count(distinct id) from sales_raw;
alter table sales_raw set serdeproperties('serialization.null.format'='');
select id,name is null,length(name) from sales_raw;
create table sales_csv(id int,name string,price double,qty int,sold string,vip boolean)
row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde' with serdeproperties("separatorChar"=",","quoteChar"="\"","escapeChar"="\\") tblproperties('skip.header.line.count'='1');
load data local inpath '${hivevar:data}/coursework/sales.csv' overwrite into table sales_csv;
select * from sales_csv;
select max(price),sum(price),sum(qty),avg(id) from sales_csv;
create table sales stored as parquet as
select distinct cast(id as int) id,nullif(trim(name),'') name,cast(regexp_replace(price,',','') as decimal(10,2)) price,cast(trim(qty) as int) qty,
 coalesce(to_date(sold),to_date(from_unixtime(unix_timestamp(sold,'dd/MM/yyyy')))) sold,lower(vip) in ('true','1') vip from sales_csv;
create table sales2 stored as orc as
select distinct cast(id as int) id,nullif(trim(name),'') name,cast(regexp_replace(price,',','') as decimal(10,2)) price,cast(qty as int) qty,
 coalesce(to_date(sold),to_date(from_unixtime(unix_timestamp(sold,'dd/MM/yyyy')))) sold,lower(vip) in ('true','1') vip from sales_csv;
select * from sales2;
select id from sales2 where vip;
select id from sales2 where vip='true';
select id from sales2 where vip=1;
select id from sales2 where name=null or name!=null or price='';
-- expect: error [Error 10015]
select isnull(name),isnull(name,'x') from sales2;
-- expect: error [Error 10011]
select len(name) from sales2;
select initcap(name),upper(substr(name,0,1)),lpad(id,5,0),concat_ws('-',cast(id as string),name),name||'!',name+'!',printf('%-8s|%6.1f|%03d',name,cast(price as double),id) from sales2;
-- expect: error [Error 10016]
select concat_ws('-',id,name) from sales2;
select id,count(*) from sales_csv group by id having count(*)>1;
-- expect: error
select count(distinct *) from sales2;
select distinct * from sales_csv;
insert overwrite table sales2 select id,name,nvl(price,0),qty,sold,vip from (select *,row_number() over(partition by id order by sold desc) rn from sales2) t where rn=1;
select sum(case when name is null or name='' then 1 else 0 end)/count(*),min(sold),max(vip),min(price) from sales2;
create table sales_orc(id int,name string) stored as orc;
-- expect: error
load data local inpath '${hivevar:data}/coursework/sales.csv' into table sales_orc;
insert into sales_orc values('abc',123),(2.9,1.50),(3000000000,true);
insert into sales_orc select 2.9,1.50;
-- expect: error [Error 10044]
insert into sales_orc values(1);
-- expect: error
insert into sales_orc(id,nme) values(1,'a');
-- expect: error
insert into sales_orc value(1,'a');
select * from sales_orc;
set hive.support.quoted.identifiers=none;
select `(sold|vip)?+.+` from sales2;
