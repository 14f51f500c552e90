-- 在线考试：完成率、截断平均、未完成试卷
-- expect: error ParseException
create table exam_record(id int primary key auto_increment,uid int not null);
create table exam_record(uid int,exam_id int,start_time string,submit_time string,score tinyint);
create table info(exam_id int,tag string,difficulty string,duration int);
insert into exam_record values(1001,9001,'2021-09-01 09:01:01','2021-09-01 09:41:01',80),(1001,9002,'2021-09-02 12:01:01',NULL,NULL),(1002,9001,'2021-08-02 19:01:01','2021-08-02 19:30:01',127),(1002,9001,'2021-09-05 19:01:01','2021-09-05 20:40:01',128),(1003,9001,'2021-09-07 12:01:01','2021-09-07 12:02:01',50),(1003,9002,'2020-01-01 10:00:00','2020-01-01 10:20:00',60.9);
insert into info values(9001,'SQL','hard',60),(9002,'算法','medium',80),(9003,'sql','easy',30);
select tag,difficulty,round((sum(score)-max(score)-min(score))/(count(score)-2),1) clip_avg from exam_record r join info i on r.exam_id=i.exam_id group by tag,difficulty;
-- expect: error [Error 10004]
select date_format(submit_time,'yyyyMM') month,round(count(distinct uid,to_date(submit_time))/count(distinct uid),2) from exam_record where submit_time is not null and year(submit_time)=2021 group by month;
-- expect: ordered
select uid,sum(if(submit_time is null,1,0)) incomplete_cnt,count(submit_time) complete_cnt,concat_ws(';',sort_array(collect_set(concat_ws(':',string(to_date(start_time)),tag)))) detail from exam_record r left join info i on r.exam_id=i.exam_id group by uid having complete_cnt>=1 and incomplete_cnt<5 order by incomplete_cnt desc,uid;
select * from (select exam_id tid,count(distinct uid) uv,count(*) pv from exam_record group by exam_id order by uv desc,pv desc limit 5) a union all select * from (select uid,1,count(*) from exam_record group by uid) b;
select uid,score+score,score*100,score+1Y,score/2,score&1,-score,avg(score) over(partition by uid order by start_time desc rows between current row and 1 following) from exam_record;
select a.tag,b.tag from info a join info b on upper(a.tag)=b.tag and a.tag!=b.tag;
select i.exam_id,count(*),count(uid),sum(score),max(submit_time) from info i left join exam_record r on i.exam_id=r.exam_id group by i.exam_id;
-- expect: error
select uid,nth_value(score,2) over(partition by uid order by start_time) from exam_record;
-- expect: error [Error 10025]
select uid,max(score) from exam_record group by uid having min(start_time)>'2021' and exam_id=9001;
select uid,day(last_day(start_time)),count(1)/day(last_day(start_time)) avg_day from exam_record group by uid,last_day(start_time);
select uid,if(score>=60,'及格','不及格'),case when score>=85 then '优' when score>=60 then '中' when score=null then '缺考' end,score is null=false from exam_record;
select uid,row_number() over() from exam_record where score=80;
select uid,rank() over(partition by exam_id) r,rank() over(partition by exam_id order by score desc nulls last) from exam_record;
-- expect: error
select uid,row_number() from exam_record;
-- expect: error
select count(distinct *) from exam_record;
-- expect: error ParseException
select uid, from exam_record;
