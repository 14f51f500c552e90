-- 手机流量和通话记录；号码脱敏
create table flow(phone bigint,name string,idcard string,up string,down string,t string);
insert into flow values(13726230503,'张三丰','11010119900307451X','2481','24681','2019/3/7 8:05'),(13826544101,'欧阳 娜娜','440301200002291234','264','0','2019/03/07 18:30'),(13726230503,'张三丰','11010119900307451x','1.5e3',' 12 ','2019-03-08'),(84138413,'Li','320102850101123','N/A','','07/03/2019');
select phone,sum(up),sum(down),sum(up+down) total,sum(cast(up as int)),max(up) from flow group by phone;
select concat(substr(phone,1,3),'****',substr(phone,8)),regexp_replace(phone,'(\\d{3})\\d{4}(\\d{4})','$1****$2'),concat(substr(name,1,1),repeat('*',length(name)-1)),mask(idcard),mask_show_last_n(idcard,4),mask_first_n(name,1) from flow;
-- expect: error [Error 10016]
select phone from flow where phone rlike '^1[3-9]\\d{9}$' and phone like '137%';
select idcard,if(substr(idcard,17,1)%2=1,'男','女'),from_unixtime(unix_timestamp(substr(idcard,7,8),'yyyyMMdd'),'yyyy-MM-dd'),2023-substr(idcard,7,4),cast(idcard as bigint),idcard+0 from flow;
select t,unix_timestamp(t,'yyyy/MM/dd HH:mm'),to_date(t),hour(t),to_date(replace(t,'/','-')),coalesce(unix_timestamp(t,'yyyy-MM-dd'),unix_timestamp(t,'dd/MM/yyyy')) from flow;
select count(distinct idcard),count(distinct upper(idcard)),count(distinct phone,name) from flow;
select a.name from flow a join flow b on a.phone=cast(b.phone as string) where a.idcard=110101199003074510;
select sha2(name,256),sha1(idcard),crc32(name),base64(binary(name)),decode(unbase64(base64(encode(name,'utf-8'))),'utf-8'),conv(phone,10,36) from flow;
-- expect: error [Error 10014]
select base64(name) from flow;
select case substr(phone,1,3) when 137 then '移动' when 138 then '移动' else '其他' end from flow;
select case substr(phone,1,3) when '137' then '移动' else '其他' end op,concat(round(down/1024,2),'KB'),concat(cast(up/1024 as decimal(10,2)),'KB'),up>down,up>300 from flow;
create table p(phone bigint,up int) partitioned by(prefix string comment '号段');
from flow insert into p partition(prefix='137') select phone,up where phone like '137%' insert into p partition(prefix='其他') select phone,up where phone not like '137%';
select * from p;
show partitions p;
