-- 实验一：员工表和部门表的基本查询
create database if not exists Company comment '公司' with dbproperties('creator'='学生','date'='2023-09-01');
USE company;
create table if not exists emp(
empno int, ename string comment '姓名', job string,
mgr int,hiredate string , sal double,comm double,
deptno int)
row format delimited fields terminated by '\t';
load data local inpath '${hivevar:data}/coursework/emp.txt' into table EMP;
create table dept(deptno int,dname string,loc int);
insert into table dept values(10,'行政部',1700),(20,"研发部",1800),(30,'销售部',1900),(40,'运营部',1700);
select * from emp limit 2,3;
select ename AS name, sal+1 ,sal*12+nvl(comm,0) `年薪`, sal+comm from Emp;
select count(*) cnt,count(1),count(comm),max(sal) ,min(hiredate),sum(sal)/count(*),avg(comm) from emp;
select ename from emp where sal between 3300 and 4600 and not deptno in (10,20) or ename like '_i%';
select ename,sal from emp where sal like '%5%' and ename not rlike '^[A-Z]';
select ename from emp where ename regexp '[\\u4e00-\\u9fa5]{3}';
select ename from emp where comm <=> null and mgr is not null and deptno != '20';
select t.deptno, t.job, max(t.sal) max_sal from emp t group by t.deptno, t.job having max_sal>4000;
select deptno,round(avg(sal),2) a from emp group by deptno having avg(sal) > 5000 order by a desc;
select e.ename,d.* from emp e full join dept d on e.deptno=d.deptno where e.deptno is null or d.deptno is null;
-- expect: error
select a.ename 员工, b.ename from emp a left join emp b on a.mgr=b.empno;
select a.ename,b.ename from emp a left join emp b on a.mgr=b.empno and a.sal>b.sal*0.5;
select e.*,d.deptno from emp e,dept d where e.deptno=d.deptno and d.loc=1700;
select * from (select e.*,d.* from emp e join dept d on e.deptno=d.deptno) t;
-- expect: error [Error 10036]
create table both_t as select * from emp e join dept d on e.deptno=d.deptno;
select ename,year(hiredate),datediff('2023-01-01',hiredate),cast(hiredate as date),floor(months_between('2023-01-01',hiredate)/12) from emp;
-- expect: ordered
select ename, sal*2 twosal from emp order by twosal desc,ename limit 4;
select deptno, sum(case when sal>=5000 then 1 else 0 end) high, count(if(sal<5000,1,null)) low, concat(round(sum(if(job='销售',1,0))/count(*)*100,1),'%') from emp group by deptno;
select e.ename from emp e join (select deptno,max(sal) m from emp group by deptno)t on e.deptno=t.deptno and e.sal=t.m;
select dname from dept where not exists (select 1 from emp where emp.deptno=dept.deptno);
select dname from dept where deptno not in (select deptno from emp);
-- expect: ordered
select distinct job,deptno from company.emp order by deptno desc,job;
-- expect: error [Error 10004]
select company.emp.ename from company.emp;
-- expect: error [Error 10128]
select distinct(job),count(*) from emp;
-- expect: error
select top 3 * from emp;
-- expect: error
drop database company;
use default;
drop database company cascade;
