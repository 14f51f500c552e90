-- 搜索日志分析
Create Database sogou; Use sogou;
-- expect: error ParseException
Create Table sogou.log(ts STRING,uid STRING,keyword STRING,rank INT,order INT,url STRING) Row FORMAT DELIMITED FIELDS TERMINATED BY '\t';
Create Table sogou.log(ts STRING,uid STRING,keyword STRING,rank INT,`order` INT,url STRING) COMMENT 'This is the search data of one day' Row FORMAT DELIMITED FIELDS TERMINATED BY '\t' LINES TERMINATED BY '\n' STORED AS TEXTFILE;
load data local inpath '${hivevar:data}/coursework/searches.txt' into table sogou.log;
select count(*) from sogou.log where keyword is not null and uid!='';
-- expect: error [Error 10025]
select count(*) from (select * from log group by ts,uid,keyword,url having count(*)=1) a;
select count(distinct(uid)) from log;
select avg(a.cnt) from (select size(split(keyword,'\\s+')) as cnt from log) a;
select SUM(IF(uids.cnt=1,1,0)),SUM(IF(uids.cnt=2,1,0)),SUM(IF(uids.cnt>2,1,0)) from (select uid,count(*) as cnt from log group by uid) uids;
select count(*) from log where keyword like '%www%' or instr(url,keyword)>0 or locate('百度',keyword)=1;
select keyword,length(keyword),reverse(keyword),substr(keyword,-2),upper(keyword),rpad(keyword,5,'*'),ascii(keyword),hex(substr(keyword,1,1)),length(encode(keyword,'GBK')) from log;
-- expect: ordered
select keyword from log order by keyword;
select parse_url(url,'HOST'),parse_url(url,'AUTHORITY'),parse_url(url,'FILE'),parse_url(url,'PROTOCOL'),parse_url(url,'QUERY','Level'),regexp_extract(url,'//([^/:]+)',1) from log;
create table part(ts string,uid string,keyword string) partitioned by(year int,month int,day int,hour int);
set hive.exec.dynamic.partition.mode=nonstrict;
insert overwrite table part partition(year,month,day,hour) select ts,uid,keyword,substr(ts,0,4),substr(ts,5,2),substr(ts,7,2),substr(ts,9,2) from log;
show partitions part;
show partitions part partition(day=31);
select hour,count(*) from part where day='30' and hour<10 group by hour;
select sentences(keyword) from log where rank=12;
select `order`,rank,rank() over(partition by `order` order by rank) from log;
