-- 第一次上机：随便试试
select 1+1,'你好'  "世界",10/3,10%3,10 div 3,1/0,2147483647+1,1e3,0.1+0.2,1.10*3,5/2.0,7/-2;
select '1'+'2','a'+1,'1'=1,'1.0'='1','abc'>'ABC',null=null,null+1,not 1=2,1<>1 or 2>1;
select 1 a,2 A;
select 1 as `a b`,2 as `a.b`;
select 1 as `a b`,2 `总数(个)`,3 1st;
select round(3.14159,2),round(2.5),round(-2.5),round(1234.5,-2),round('3.456',1),floor(-1.5),ceiling(1.0),abs('-3'),pow(2,0.5),sqrt(-1),log(10,100),mod(7,3);
-- expect: error [Error 10016]
select round(3.14159,2.0);
select cast('12.7' as int),cast(12.7 as int),cast('1e2' as int),cast(' 12' as int),cast('' as double),cast(300 as tinyint),cast(123.456 as decimal(4,2)),cast(1/3 as decimal),cast(12345678.9 as float),cast(10000000.0 as double);
-- expect: error
select cast(1 as varchar);
-- expect: error
select cast('1' as signed);
-- expect: error
select convert('1',int);
select length('数据仓库'),substr('数据仓库',-2),substr('hive',0,2),instr('数据仓库','仓'),reverse('上海'),lpad('七',3,'零'),ascii('中'),upper('é'),trim('　全角　'),concat('a',null),concat_ws(null,'a','b');
-- expect: error [Error 10014]
select substr('hello',2,-1),substr('hello','2'),substr(20231028,1,4),substr('hello',1.5);
select substr('hello',2,-1),substr(20231028,1,4),locate('l','hello',0),replace('aaa','a',''),split('a.b','.'),split('a,b,',','),split('',',');
-- expect: error
select substring('hello' from 2 for 2);
-- expect: error
select position('l' in 'hello');
select 'a\tb','a\\b','it\'s',"say \"hi\"",'50\%','\u4e2d','\101','a\;b','-- not a comment';
select 'abc' like 'ABC','a_c' like 'a\_c','abc' like 'a*','abc' like '[a]bc','100%' like '%\\%','abc' rlike 'b',123 like '1%',null like '%';
-- expect: error [Error 10016]
select if(1,2,3);
-- expect: error [Error 10015]
select if(1=1,2);
select if(1=1,'是',0),nvl(null,1),nvl('',1),coalesce(null,null),case 1 when 1 then 'a' else 2 end;
select if(1=1,'是',0),nvl(null,1),nvl('',1),coalesce(null,null);
-- expect: error [Error 10015]
select nvl(null);
-- expect: error
select cast(interval '1' day as string);
-- expect: error
select case when 1=1 then 'a';
-- expect: error
select case when 1=1 then 'a' else if 1=2 then 'b' end;
-- expect: error
select 1=1 && 2=2;
-- expect: error
select 1<2<3;
select 1=1=true,3 between 5 and 1,1 in (1,'a'),2 not in (1,null);
-- expect: error
select 1 in ();
-- expect: error
select 1 => 1;
select count(*),sum(1),max('a');
-- expect: error
select count();
-- expect: error
select sum(*);
select sum('a'),avg('3');
-- expect: error
select max(1,2);
-- expect: error
select sum(1,2);
select 1 where 1=0;
-- expect: error
select 1 limit -1;
-- expect: error
select 1，2;
-- expect: error
select （1）;
select /* 注释 */ 1;
-- expect: error
select 1 # comment
;
select 'unclosed `x`' as x from (select 1) t where 1=1 group by 1 limit 1;
show functions like 'xpath_s*';
-- expect: error
show function upper;
