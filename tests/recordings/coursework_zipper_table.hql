-- 拉链表和每日增量
set hivevar:do_date=2023-06-15;
set hivevar: pre = date_add('${do_date}', -1);
set tbl=dim_user;
create table ${hiveconf:tbl}(id string,name string,phone string,start_date string,end_date string) stored as orc;
create table ods_user(id string,name string,phone string) partitioned by(dt string);
insert into dim_user values('1','张三','13800001111','2023-06-01','9999-99-99'),('2','李四','13900002222','2023-06-01','9999-99-99'),('2','李四','000','2023-05-01','2023-05-31');
insert into ods_user partition(dt='${do_date}') values('2','李小四','13900003333'),('3','王五',NULL);
-- expect: error
insert overwrite table dim_user
select * from (
 select id,name,phone,'${do_date}' start_date,'9999-99-99' end_date from ods_user where dt='${hivevar:do_date}'
 union all
 select h.id,h.name,h.phone,h.start_date,if(u.id is not null and h.end_date='9999-99-99',${pre},h.end_date) end_date
 from dim_user h left join (select * from ods_user where dt='${do_date}') u on h.id=u.id
)his order by his.id,start_date;
select * from dim_user;
select id,datediff(end_date,start_date),cast(end_date as date) from dim_user;
select id,name from dim_user where start_date<='2023-06-10' and end_date>='2023-06-10';
select id from ods_user where dt=${do_date};
-- expect: error
select id from ods_user where dt=date_add(${pre},1);
-- expect: error
select '${nothing}',${hiveconf:do_date};
set do_date;
-- expect: error
set hivevar:pre;
select nvl(n.id,o.id) id,coalesce(n.name,o.name),case when o.id is null then '新增' when n.id is null then '不变' else '修改' end from (select * from dim_user where start_date='2023-06-01') o full outer join ods_user n on o.id=n.id and n.dt='${do_date}';
select concat(substr(name,1,1),repeat('*',length(name)-1)),regexp_replace(phone,'(\\d{3})\\d{4}(\\d{4})','$1****$2'),md5(concat_ws('|',id,name,phone)),if(phone regexp '^1[3-9]\\d{9}$',1,0),cast(phone as int),phone+0 from dim_user;
-- expect: error
select id,start_date from dim_user union all select id,${pre} from ods_user;
-- expect: error
select id,name from dim_user union all select id from ods_user;
-- expect: error
select id,1 n from dim_user union all select id,'x' n from ods_user;
-- expect: ordered
select id,null n from dim_user union select id,2.5 m from ods_user order by id,n;
with tmp as (select * from ods_user) insert into table dim_user select id,name,phone,dt,dt from tmp where id=3;
-- expect: error
insert into table dim_user with tmp as (select * from ods_user) select id,name,phone,dt,dt from tmp;
create table snap as with cur as (select * from dim_user where end_date like '9999%') select id,name from cur;
-- expect: error [Error 10305]
create temporary table tmp_a as select id,null as nothing from snap;
create temporary table tmp_a as select id,cast(null as string) as nothing,current_date>'2020-01-01' ok from snap;
from dim_user insert overwrite table snap select id,max(name) group by id insert into tmp_a select id,phone,false where phone is null;
select * from snap s join tmp_a on s.id=tmp_a.id;
