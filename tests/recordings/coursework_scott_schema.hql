-- The old Oracle exercises, tried in Hive
-- expect: error ParseException
create table emp(empno number(4),ename varchar2(10));
create table emp(empno smallint,ename varchar(10),job varchar(9),mgr smallint,hiredate date,sal decimal(7,2),comm decimal(7,2),deptno tinyint);
INSERT INTO emp VALUES (7369,'SMITH','CLERK',7902,'1980-12-17',800,NULL,20),(7499,'ALLEN','SALESMAN',7698,'1981-2-20',1600,300,30),(7698,'BLAKE','MANAGER',7839,'1981-05-01',2850,NULL,30),(7839,'KING','PRESIDENT',NULL,'1981-11-17',5000,NULL,10),(7844,'TURNER','SALESMAN',7698,'08-SEP-81',1500,0,30),(7902,'FORD','ANALYST',7839,'1981-12-29',3000,NULL,20);
create table salgrade(grade int,losal int,hisal int);
insert into salgrade(losal,hisal,grade) values(700,1200,1),(1201,2000,3),(2001,9999,5);
select ename,grade from emp e join salgrade s on e.sal between s.losal and s.hisal;
select initcap(ename)||' is a '||lower(job),replace(ename,'A','a'),instr(ename,'L'),soundex(ename),levenshtein(ename,'KING') from emp;
select ename,trunc(sal/30) from emp;
select ename,sal/30,floor(sal/30),round(sal/30),round(sal,-3),sal*1.15,sal%7,(sal+coalesce(comm,0))*12 annsal from emp;
select ename from emp where hiredate=date_sub(last_day(hiredate),2) or hiredate<'1981-01-01';
select ename,next_day(add_months(hiredate,6),'MONDAY'),trunc(hiredate,'YEAR'),round(months_between(date '1982-01-31',hiredate),2),extract(month from hiredate),date '1982-01-01'-hiredate from emp;
-- expect: error [Error 10015]
select decode(deptno,10,'ACCOUNTING',20,'RESEARCH','OTHER') from emp;
-- expect: error [Error 10011]
select to_char(hiredate,'yyyy') from emp;
-- expect: error [Error 10004]
select ename from emp where rownum<=3;
select w.ename,m.ename boss,t.ename from emp w left join emp m on w.mgr=m.empno left join emp t on m.mgr=t.empno where w.hiredate<m.hiredate or m.empno is null;
select deptno,job,sum(sal),grouping(job),grouping__id from emp group by rollup(deptno,job);
-- expect: error [Error 10128]
select max(avg(sal)) from emp group by deptno;
select ename,sal/sum(sal) over(partition by deptno),cume_dist() over(order by sal),percent_rank() over(order by sal),ntile(4) over(order by sal desc),count(*) over(order by sal range between 500 preceding and 500 following) from emp;
-- expect: ordered
select ename,comm from emp order by comm desc nulls first,ename;
-- expect: error [Error 10294]
update emp set sal=sal*1.1 where deptno=10;
-- expect: error [Error 10294]
delete from emp where comm=0;
