-- 经典学生成绩练习
CREATE TABLE student(s_id string,s_name string,s_birth string,s_sex string);
CREATE TABLE score(s_id string,c_id string,s_score int);
CREATE TABLE course(c_id string,c_name string,t_id string);
insert into student values('01','李雷','2000-01-01','男'),('02','韩梅梅','2000-12-21','女'),('03','林涛','2001-05-20','男'),('04','李云','2000-08-06','男'),('05','李雷','1999-12-01','女');
insert into course values('01','语文','02'),('02','数学','01'),('03','英语','03');
insert into score values('01','01',80),('01','02',90),('01','03',99),('02','01',70),('02','02',60),('02','03',80),('03','01',80),('03','02',80),('04','01',50),('04','03',20),('04','02',null);
select student.*,a.s_score as 01_score,b.s_score as 02_score from student
 join score a on student.s_id=a.s_id and a.c_id='01'
 left join score b on student.s_id=b.s_id and b.c_id=02
where a.s_score<b.s_score;
select student.s_id,student.s_name,round(avg (score.s_score),1) as `平均成绩` from student join score on student.s_id = score.s_id group by student.s_id,student.s_name having avg (score.s_score) >= 60;
select s.s_id,s_name,count(c_id),sum(s_score) from student s left join score sc on s.s_id=sc.s_id group by s.s_id,s_name;
-- expect: error
select s_id,s_name from student s left join score sc on s.s_id=sc.s_id;
-- expect: error [Error 10025]
select s.s_id,s_name,count(c_id) from student s left join score sc on s.s_id=sc.s_id group by s.s_id;
select * from student left join (select count(1) n from course) tmp1 left join (select s_id,count(c_id) m from score group by s_id) tmp2 on student.s_id=tmp2.s_id and tmp1.n=tmp2.m where tmp2.s_id is null;
-- expect: ordered
select s_id,max(case c_id when '01' then s_score else 0 end) chinese,max(case c_id when '02' then s_score end) math,
 round(avg(s_score),2) avgScore, row_number()over(order by avg(s_score) desc) Ranking from score group by s_id order by avgScore desc;
select c.c_id,c_name,round(sum(case when s_score>=60 then 1 else 0 end)/count(s_score),2) passRate,cast(avg(s_score) as decimal(5,2)),100.0*sum(if(s_score>=90,1,0))/count(*) from score s join course c on s.c_id=c.c_id group by c.c_id,c_name;
-- expect: error
select s_id,sum(s_score) as total,rank() over(order by total desc) from score group by s_id;
select * from (select *,dense_rank() over(distribute by c_id sort by s_score desc) rk from score)a where rk between 2 and 3;
-- expect: error [Error 10004]
select *,rank() over(partition by c_id order by s_score desc) rk from score where rk<=2;
-- expect: error
select *,rank() over(partition by c_id order by s_score desc) rk from score having rk<=2;
-- expect: error [Error 10002]
select s_id from score where rank() over(order by s_score)=1;
select s_name,count(*) from student group by s_name having count(*)>1;
-- expect: error [Error 10025]
select s_name from student group by s_name having s_sex='男';
select s_name,year('2023-06-01')-year(s_birth)-(case when month('2023-06-01')>month(s_birth) then 0 else 1 end) age,weekofyear(s_birth),substring(s_birth,6,2)=12 from student;
select distinct a.s_id,a.c_id,a.s_score from score a,score b where a.c_id<>b.c_id and a.s_score=b.s_score;
select a.s_id,a.c_id from score a left join score b on a.c_id=b.c_id and a.s_score<b.s_score group by a.s_id,a.c_id having count(b.s_id)<1;
select s_id,concat_ws('|',sort_array(collect_set(c_id))) from score group by s_id;
-- expect: error [Error 10016]
select s_id,concat_ws(',',collect_list(s_score)) from score group by s_id;
-- expect: error [Error 10011]
select s_id,group_concat(c_id) from score group by s_id;
(select * from score where c_id='01' order by s_score desc,s_id limit 1) union all (select * from score where c_id='02' order by s_score desc limit 1);
-- expect: error
select * from score where c_id='01' order by s_score limit 1 union all select * from score where c_id='02';
-- expect: error
select * from student where s_id in (select s_id,c_id from score);
-- expect: ordered
select s_id from score group by s_id having min(s_score)>=60 and count(*)=3 order by s_id desc;
select c_id,percentile(s_score,0.5),percentile(s_score,array(0.25,0.75)),round(stddev(s_score),4),max(s_score)-min(s_score) from score group by c_id;
-- expect: error [Error 10128]
select max(avg(s_score)) from score group by s_id;
select s_id,s_score-avg(s_score) over(partition by c_id) diff,s_score/sum(s_score) over() from score;
