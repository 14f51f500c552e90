-- 层级和关系：祖孙、省市区、好友推荐
create table area(id int,name string,pid int);
insert into area values(1,'广东省',0),(2,'深圳市',1),(3,'南山区',2),(4,'广州市',1),(5,'北京市',null),(6,'朝阳区',5);
select a.name,concat_ws('/',c.name,b.name,a.name),concat(c.name,b.name,a.name),3-(case when c.id is null then 1 else 0 end)-if(b.id is null,1,0) lvl from area a left join area b on a.pid=b.id left join area c on b.pid=c.id;
select name from area where id not in (select pid from area);
select name from area a where not exists(select 1 from area b where b.pid=a.id);
select name from area a left semi join area b on a.id=b.pid and b.name like '%区';
-- expect: error [Error 10004]
select b.name from area a left semi join area b on a.id=b.pid;
select a.name,b.name from area a full join area b on a.id=b.pid and a.id=1;
select a.name,b.name from area a right join area b on a.pid<=>b.pid and a.id!=b.id;
select a.name,b.name from area a join area b on a.id=b.pid or a.pid=b.id where a.id=2;
select p.name,count(*),count(c.id),collect_list(c.id)[0] is null,size(collect_list(c.name)) from area p left join area c on c.pid=p.id group by p.name;
select a.name,b.name from area a left join area b on instr('广东省深圳市南山区',b.name)>0 and a.id=b.pid;
create table follow(a int,b int); insert into follow values(1,2),(2,1),(1,3),(3,4),(2,4),(4,4);
select x.*,if(y.a is null,0,1) mutual from follow x left join follow y on x.a=y.b and x.b=y.a;
with f as (select a,b from follow union select b,a from follow) select f1.a,f2.b,count(*) common from f f1 join f f2 on f1.b=f2.a left join f f3 on f3.a=f1.a and f3.b=f2.b where f3.a is null and f1.a<>f2.b group by f1.a,f2.b;
from (from follow select a,count(*) n group by a) t select a where n=2;
-- expect: error [Error 10008]
select a.name from area a join area a on a.id=a.pid;
-- expect: error [Error 10009]
select a.name from area a join area b on a.id=c.pid join area c on c.id=b.id;
-- expect: error [Error 10004]
select area.name from area a;
-- expect: error ParseException
select 1 from area a join (area b join area c on b.id=c.pid) on a.id=b.pid;
select concat('{"id":',id,',"name":"',name,'","pid":',nvl(pid,'null'),'}'),named_struct('id',id,'名字',name) from area;
