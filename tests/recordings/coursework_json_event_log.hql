-- 埋点日志解析
drop table if exists ods_log;
CREATE EXTERNAL TABLE ods_log (`line` string) PARTITIONED BY (`dt` string) -- 按照时间创建分区
STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat' OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION '${hivevar:scratch}/ods_log';
load data local inpath '${hivevar:data}/coursework/events.log' into table ods_log partition(dt='2023-06-14');
create view v as select split(line,'\\|')[0] st,substr(line,instr(line,'|')+1) js,dt from ods_log;
select get_json_object(js,'$.common.mid'),get_json_object(js,'$.common.uid'),get_json_object(js,'$.page.during_time'),get_json_object(js,'$.ts'),get_json_object(js,'$.start.ok'),get_json_object(js,'$.actions[0]'),get_json_object(js,'$.actions[*].item'),get_json_object(js,'$.actions') from v;
select c.*,length(get_json_object(js,'$.err.msg')) from v lateral view json_tuple(js,'common','ts') a as common,ts lateral view json_tuple(a.common,'mid','ch','uid') c as mid,ch,uid;
-- 炸开 json 数组
select get_json_object(act,'$.action_id') id,from_unixtime(cast(get_json_object(act,'$.ts')/1000 as bigint),'yyyy-MM-dd HH:mm:ss') from v
lateral view explode(split(regexp_replace(regexp_replace(get_json_object(js,'$.actions'),'\\[|\\]',''),'\\}\\,\\{','\\}\\;\\{'),'\\;')) t as act;
-- expect: error [Error 10014]
select from_unixtime(st/1000) from v;
select from_utc_timestamp(cast(st as bigint),'GMT+8'),date_format(from_utc_timestamp(st/1000,'Asia/Shanghai'),'yyyy-MM-dd'),from_unixtime(bigint(substr(st,1,10)),'yyyy年MM月dd日 E a h点'),cast(st/1000 as timestamp) from v;
create table dwd_page(mid string,page struct<id:string,last:string,ms:bigint>,common map<string,string>,ts bigint) partitioned by(dt string) stored as parquet tblproperties('parquet.compression'='snappy');
-- expect: error [Error 10044]
insert overwrite table dwd_page partition(dt='2023-06-14') select get_json_object(js,'$.common.mid'),named_struct('id',get_json_object(js,'$.page.page_id'),'last',get_json_object(js,'$.page.last_page_id'),'ms',get_json_object(js,'$.page.during_time')),null,st from v;
insert overwrite table dwd_page partition(dt='2023-06-14') select get_json_object(js,'$.common.mid'),named_struct('id',get_json_object(js,'$.page.page_id'),'last',get_json_object(js,'$.page.last_page_id'),'ms',cast(get_json_object(js,'$.page.during_time') as bigint)),str_to_map(regexp_replace(get_json_object(js,'$.common'),'[{}"]','')),st from v where dt='2023-06-14' and get_json_object(js,'$.page') is not null;
select mid,page,page.ms/1000,common['ch'],concat(mid,'-',last_value(if(page.last is null,ts,null),true) over(partition by mid order by ts)) session_id from dwd_page;
select k,count(distinct val) from dwd_page lateral view explode(common) m as k,val group by k;
select regexp_extract(js,'"vc":"v(\\d+)\\.(\\d+)',2),regexp_extract(js,'"ch":"(.*?)"'),get_json_object(js,'$.common["mid"]'),get_json_object(js,'common.mid') from v;
