-- 聊天数据 ETL 和报表
drop database if exists db_msg cascade;
create database db_msg;
create table db_msg.tb_msg_source(msg_time string comment "消息发送时间",sender_name string comment "发送人昵称",sender_os string,sender_gps string comment "发送人的GPS定位",distance string,message string comment "消息内容；可能有分号;");
insert into db_msg.tb_msg_source values("2021-11-01 07:44:37","梁丘雁卉","Android 8.0","123.257181,48.807394","77.82KM","天涯海角惆怅渡，牛郎织女隔天河。"),("2021-11-01 07:00:01","小明★","IOS 9.0","","5KM","100%_ok -- 真的"),("2021-11-01 22:10:00","　全角 ","IOS 12.1","89.3, 42.9","","a\\b\"c"),("2021-11-01 24:00:00",null,"android 6",null,"0.5km","[图片][图片]");
create table db_msg.tb_msg_etl as select *,substr(msg_time,0,10) as dayinfo,substr(msg_time,12,2) as hourinfo,DATE(msg_time) msg_day,HOUR(msg_time) msg_hour,split(sender_gps,",")[0] as sender_lng,cast(split(sender_gps,",")[1] as double) as sender_lat from db_msg.tb_msg_source where length(sender_gps) > 0 or sender_gps is null;
desc db_msg.tb_msg_etl;
select tb_msg_etl.dayinfo,hourinfo,msg_day,msg_hour,sender_lng,sender_lat from db_msg.tb_msg_etl;
use db_msg;
create table if not exists tb_rs_hour comment "每小时消息量趋势" as select dayinfo,hourinfo,count(*) as total_msg_cnt,count(distinct sender_name) as sender_usr_cnt from tb_msg_etl group by dayinfo,hourinfo;
select * from tb_rs_hour;
select length(sender_name),character_length(sender_name),octet_length(sender_name),concat('[',trim(sender_name),']'),substr(sender_name,2,2),lpad(sender_name,6,'－'),instr(message,'，') from tb_msg_source;
select upper(split(sender_os,' ')[0]) os,max(split(sender_os,' ')[1]),max(double(split(sender_os,' ')[1])),sum(regexp_replace(distance,'(?i)km','')) from tb_msg_source group by upper(split(sender_os,' ')[0]);
select message like '%\%\_%',message like '%\\\\%',message like '[图片]%',message rlike '[图片]',regexp_replace(message,'[^\u4e00-\u9fa5]',''),split(message,'[，。]'),regexp_extract(message,'\\[(.+?)\\]',1) from tb_msg_source;
-- expect: error
select regexp_replace(message,'[','') from tb_msg_source;
-- expect: error
select regexp_extract(message,'\\d+') from tb_msg_source;
alter table tb_rs_hour rename to default.hourly;
show tables in default like 'h*';
truncate table default.hourly;
select count(*),sum(total_msg_cnt) from default.hourly;
show columns in tb_msg_source;
