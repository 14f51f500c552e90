-- 视频网站：各种 TopN
create table video_ori(videoId string,uploader string,age int,category array<string>,length int,views int,rate float,ratings int,comments int,relatedId array<string>)
row format delimited fields terminated by "\t" collection items terminated by "&" stored as textfile;
load data local inpath "${hivevar:data}/coursework/videos.txt" into table video_ori;
create table video_orc(videoId string,uploader string,age int,category array<string>,length int,views int,rate float,ratings int,comments int,relatedId array<string>)
clustered by (uploader) into 4 buckets stored as orc tblproperties("orc.compress"="SNAPPY");
insert into table video_orc select * from video_ori;
-- expect: ordered
SELECT videoId,views,rate,size(relatedId),relatedid[0] FROM video_orc ORDER BY views DESC LIMIT 10;
-- 类别热度
-- expect: ordered
select category_name as category,count(t1.videoId) as hot from (select videoId,category_name from video_orc lateral view explode(category) t_catetory as category_name) t1 group by t1.category_name order by hot desc,category limit 10;
-- expect: error
select t4.category,t4.hot,rank() over(order by t4.hot desc) rk from (select category,count(*) as hot from (select videoId,category from (select distinct(t2.videoId),t3.category from (select explode(relatedId) as videoId from (select * from video_orc order by views desc limit 50) t1) t2 inner join video_orc t3 on t2.videoId=t3.videoId) a lateral view explode(category) c as category) b group by category) t4;
select name,count(*) from (select distinct(t2.videoId),t3.category from (select explode(relatedId) as videoId from (select * from video_orc order by views desc limit 50) t1) t2 inner join video_orc t3 on t2.videoId=t3.videoId) a lateral view explode(category) c as name group by name;
select t1.* from (select videoId,categoryId,views,row_number() over(distribute by categoryId sort by views desc) rank from video_orc lateral view explode(category) c as categoryId) t1 where rank<=2;
select uploader,avg(rate),sum(rate),max(rate)*2,round(avg(rate),1),sum(rate*ratings)/sum(ratings) from video_orc group by uploader;
select videoid from video_orc where rate=4.34 or rate>4.9 or array_contains(category,"Comedy");
select concat(length div 60,':',lpad(length%60,2,0)),concat_ws('/',category) from video_orc;
select videoid,r from video_orc lateral view outer explode(relatedid) x as r where r is null or r='';
-- expect: error [Error 10081]
select videoid,explode(category) from video_orc;
select videoid from video_orc tablesample(bucket 1 out of 2 on uploader);
select category,count(1) from video_orc group by category;
