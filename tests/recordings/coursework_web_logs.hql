-- Access log: PV, UV and referrers
CREATE EXTERNAL TABLE IF NOT EXISTS access_log (
  host STRING, identity STRING, `user` STRING, time STRING, request STRING,
  status STRING, size STRING, referer STRING, agent STRING)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
WITH SERDEPROPERTIES (
  "input.regex" = "([^ ]*) ([^ ]*) ([^ ]*) (-|\\[[^\\]]*\\]) ([^ \"]*|\"[^\"]*\") (-|[0-9]*) (-|[0-9]*)(?: ([^ \"]*|\"[^\"]*\") ([^ \"]*|\"[^\"]*\"))?"
) LOCATION '${hivevar:scratch}/logs';
LOAD DATA LOCAL INPATH '${hivevar:data}/coursework/site.log' INTO TABLE access_log;
create table logs (ip string,ts timestamp,method varchar(4),url string,status smallint,bytes bigint,ref string,ua string) partitioned by (day string,hour string) stored as orc tblproperties("orc.compress"="SNAPPY");
set hive.exec.dynamic.partition=true;
set hive.exec.dynamic.partition.mode=nonstrict;
insert overwrite table logs partition(day,hour)
select host,from_unixtime(unix_timestamp(time,'[dd/MMM/yyyy:HH:mm:ss Z]')),substr(split(request,' ')[0],2),split(request,' ')[1],status,size,
 regexp_replace(referer,'"',''),translate(agent,'"',''),from_unixtime(unix_timestamp(substring(time,2,20),'dd/MMM/yyyy:HH:mm:ss'),'yyyyMMdd'),substr(time,14,2) from access_log;
show partitions logs;
select * from logs;
select day,count(url) pv,count(distinct ip) uv,sum(bytes)/1024 kb,count(*)/count(distinct ip) from logs group by day;
select ip from logs where day=20230918 and hour=6;
select ip from logs where day>='20230919' or hour=23;
select max(day),count(distinct day,hour) from logs;
select count(*) from logs where day is null;
select ip from logs where day is not null;
select ip from logs where day>'2023';
select ip from logs where day not in ('20230918');
select parse_url(ref,'HOST'),parse_url(ref,'QUERY','wd'),parse_url(ref,'REF'),parse_url(ref,'host'),parse_url(url,'PATH') from logs;
select b.* from logs lateral view parse_url_tuple(concat('http://x',url),'PATH','QUERY:kw') b as path,kw;
select reflect('java.net.URLDecoder','decode',url,'UTF-8'),str_to_map(split(url,'\\?')[1],'&','=')['from'] from logs where url is not null;
-- expect: error
select split(url,'?')[0] from logs;
-- expect: error [Error 10025]
select case when lower(ua) like '%chrome%' then 'Chrome' when ua rlike '(?i)iphone|android' then 'Mobile' else 'Other' end b,count(*) from logs group by 1;
set hive.groupby.position.alias=true;
select floor(status/100)*100,count(*) from logs group by 1;
select ip,split(ip,'\\.')[0]*16777216+split(ip,'\\.')[3],substring_index(ip,'.',3),cast(split(ip,'\\.')[0] as bigint)*256*256*256 from logs;
select url from logs where url not like '%.png' and !(status>=400) and ts>'2023-09-18';
select ts,from_utc_timestamp(ts,'PRC'),ts+interval 8 hours,date_format(ts,'u'),cast(ts as bigint),minute(ts) div 10 from logs;
-- expect: error
select user from access_log;
alter table logs drop partition(day<'20230919');
alter table logs drop if exists partition(day='__HIVE_DEFAULT_PARTITION__');
show partitions logs;
