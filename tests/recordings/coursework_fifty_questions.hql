-- SQL 50 题（节选）
create table Student(SId varchar(10),Sname varchar(10),Sage timestamp,Ssex char(2));
insert into Student values('01' , '赵雷' , '1990-01-01' , '男'),('02' , '钱电' , '1990-12-21 00:00:00' , '男'),('03' , '孙风' , '1990-5-20' , '男'),('04' , '李云' , '1992-02-29' , '女'),('05','李云',null,'女');
create table SC(SId varchar(10),CId varchar(10),score decimal(18,1));
insert into SC values('01','01',80),('01','02',90),('01','03',99),('02','01',70),('02','02',60.55),('03','01',80),('03','03',34),('04','02',null);
-- expect: error ParseException
create table Course(CId varchar(10),Cname nvarchar(10),TId varchar(10));
create table Course as select '01' cid,'语文' cname,'02' tid union select '02','数学','01' union select '03','英语','03';
select * from Student RIGHT JOIN (select t1.SId, class1, class2 from (select SId, score as class1 from sc where sc.CId = '01')as t1, (select SId, score as class2 from sc where sc.CId = '02')as t2 where t1.SId = t2.SId AND t1.class1 > t2.class2)r on Student.SId = r.SId;
select s.sid,sname,count(cid),sum(score),nvl(avg(score),0),round(avg(score),2) from student s left outer join sc on s.sid=sc.sid group by s.sid,sname;
-- expect: ordered
select sc.CId ,max(sc.score)as `最高分`,AVG(sc.score)as `平均分`,sum(case when sc.score>=60 then 1 else 0 end )/count(*)as `及格率`,100*sum(case when score>=70 and score<80 then 1.0 else 0.0 end)/count(1) from sc GROUP BY sc.CId ORDER BY `及格率` DESC, sc.CId ASC;
-- expect: ordered
select a.cid, a.sid, a.score, count(b.score)+1 as rank from sc as a left join sc as b on a.score<b.score and a.cid = b.cid group by a.cid, a.sid,a.score order by a.cid, rank ASC,a.sid;
select sname,ssex,length(ssex),concat(ssex,'生'),count(*) from student group by sname,ssex having count(*)>1;
select sname,2023-year(sage)-if(date_format(sage,'MMdd')>'0301',1,0),weekofyear(sage),add_months(sage,12),to_date(sage) from student where sname like '%' and sid<>2;
select sid,concat_ws(',',sort_array(collect_list(cid))) from sc group by sid;
select sid,concat_ws(',',sort_array(collect_list(cast(score as string)))) from sc group by sid;
select sid,max(case cname when '语文' then score else 0 end) chinese,max(if(cname='数学',score,'缺考')) math,sum(if(cname='英语',score,null)) from sc join course c on c.cid=sc.cid group by sid;
select s.sname,c.cname from student s cross join course c left join sc on sc.sid=s.sid and sc.cid=c.cid where sc.sid is null and s.ssex='男';
select * from student where sid not in (select sid from sc where cid='01') and ssex='女';
-- expect: error [Error 10128]
select sid,avg(score) from sc where avg(score)>60 group by sid;
-- expect: error [Error 10025]
select sname,max(score) from student,sc where student.sid=sc.sid;
-- expect: error
select sid from student join sc on student.sid=sc.sid;
