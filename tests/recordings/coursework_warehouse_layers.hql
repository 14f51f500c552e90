-- 数仓分层：ODS -> DWD -> DWS -> ADS
create database gmall location '${hivevar:scratch}/gmall';
use gmall;
drop table if exists ods_log;
CREATE EXTERNAL TABLE ods_log (`line` string) PARTITIONED BY (`dt` string COMMENT '日期; 分区')
STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat' OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION '${hivevar:scratch}/ods/ods_log';
dfs -mkdir -p ${hivevar:scratch}/ods/ods_log/dt=2023-06-14;
dfs -put ${hivevar:data}/coursework/ratings.json ${hivevar:scratch}/ods/ods_log/dt=2023-06-14;
select count(*) from ods_log;
-- expect: ok
msck repair table ods_log;
select count(*) from ods_log where dt='2023-06-14';
CREATE TABLE dwd_rate(`uid` bigint COMMENT '用户',`movie` string,`rate` decimal(16,2),`ts` bigint) COMMENT '明细' PARTITIONED BY (`dt` date) STORED AS PARQUET TBLPROPERTIES('parquet.compression'='gzip');
SET hive.input.format=org.apache.hadoop.hive.ql.io.HiveInputFormat;
set hive.exec.dynamic.partition.mode=nostrict;
insert overwrite table dwd_rate partition(dt) select get_json_object(line,'$.uid'),get_json_object(line,'$.movie'),get_json_object(line,'$.rate'),get_json_object(line,'$.timeStamp')*1000,
 from_unixtime(cast(get_json_object(line,'$.timeStamp') as int),'yyyy-MM-01') from ods_log distribute by rand();
show partitions dwd_rate;
select * from dwd_rate where dt>='2001-01-01' and dt<date_add('2001-04-01',1);
create table dws_user(uid bigint,cnt bigint,amount decimal(16,2),stats array<struct<movie:string,rate:decimal(16,2)>>) partitioned by(dt string) stored as orc;
with tmp_a as (select uid,count(*) cnt,0 amount from dwd_rate group by uid),
tmp_b as (select uid,0 cnt,sum(rate) amount from dwd_rate group by uid),
tmp_c as (select uid,collect_set(named_struct('movie',movie,'rate',rate)) stats from dwd_rate where movie='1' group by uid)
insert overwrite table dws_user partition(dt='2023-06-14')
select t.uid,cnt,amount,stats from (select uid,sum(cnt) cnt,sum(amount) amount from (select * from tmp_a union all select * from tmp_b) u group by uid) t left join tmp_c c on t.uid=c.uid;
select uid,amount/cnt,stats.movie,stats[0].rate,size(stats) from dws_user;
select uid,s.movie from dws_user lateral view outer explode(stats) t as s;
create table ads_user(dt string,recent_days tinyint,uv bigint,avg_rate decimal(10,2),pct double) row format delimited fields terminated by '\t' null defined as '';
insert overwrite table ads_user select * from ads_user union
select '2023-06-14',recent_days,count(distinct uid),avg(rate),sum(if(rate>=4,1,0))/count(*) from dwd_rate lateral view explode(Array(1,7,200)) tmp as recent_days where dt>=date_add('2001-04-02',-recent_days+1) group by recent_days;
select * from ads_user;
set hive.exec.compress.output=true;
create table ads_seq stored as sequencefile as select * from ads_user;
create table ads_rc row format delimited fields terminated by '|' stored as rcfile as select * from ads_user;
create table ads_avro stored as avro as select * from ads_user;
select * from ads_seq union all select * from ads_rc union all select * from ads_avro;
desc ads_avro;
alter table dwd_rate partition(dt='2001-01-01') set fileformat parquet;
drop table ods_log;
create external table again(line string) location '${hivevar:scratch}/ods/ods_log/dt=2023-06-14';
select line from gmall.again;
