-- 行转列、列转行
create table person_info(name string,constellation string,blood_type string,age int);
insert into person_info values("阿大","白羊座","A",20),("阿二","射手座","A",31),("阿三","白羊座","B",null),("阿四","白羊座","A",25),("阿五","射手座",null,32);
select t1.base,concat_ws('|', collect_set(t1.name)) name from (select name,concat(constellation, ",", blood_type) base from person_info) t1 group by t1.base;
select constellation,collect_list(age),collect_set(age)[0],size(collect_set(blood_type)),concat_ws(',',collect_list(cast(age as string))) from person_info group by constellation;
select constellation,collect_list(distinct blood_type) from person_info group by constellation;
-- expect: error
select constellation,collect_list(name order by age) from person_info group by constellation;
select constellation,collect_list(name) from (select * from person_info distribute by constellation sort by constellation,age desc) t group by constellation;
select constellation,regexp_replace(concat_ws(',',sort_array(collect_list(concat_ws(':',lpad(cast(age as string),3,'0'),name)))),'\\d+:','') from person_info group by constellation;
select name,collect_list(name) over(partition by constellation order by name rows between unbounded preceding and current row) from person_info;
create table wide as select constellation c,sum(if(blood_type='A',1,0)) as A,sum(if(blood_type='B',1,0)) as `b`,avg(age) age from person_info group by constellation;
select c,'A' type,a n from wide union all select c,'B',b from wide union all select c,'年龄',age from wide;
select c,k,v from wide lateral view explode(map('A',a,'B',b)) t as k,v;
select c,k,v from wide lateral view explode(map('A',a,'age',age)) t as k,v;
-- expect: error
select c,k,v from wide lateral view stack(2,'A',a,'age',age) t as k,v;
select c,t.* from wide lateral view inline(array(struct('A',a),struct('B',b))) t as k,v;
-- expect: error
select * from wide pivot (sum(a) for c in ('白羊座'));
select kv['A'] a,kv['B'] b from (select str_to_map(concat_ws(',',collect_set(concat_ws(':',blood_type,name)))) kv from person_info group by constellation) t;
select x,y from (select '语文,数学,英语' s,'90,80' m) t lateral view posexplode(split(s,',')) a as i,x lateral view posexplode(split(m,',')) b as j,y where i=j;
select x,split(m,',')[i] from (select '语文，数学' s,'90,80' m) t lateral view posexplode(split(s,'[,，]')) a as i,x;
-- expect: error
select name from person_info lateral view explode(array(1,2)) t as name;
select t.name,p.name from person_info p lateral view explode(array(1)) t as name;
-- expect: error
select explode(map('a',1)) as k,v;
select explode(map('a',1)) as (k,v);
select greatest(a,b,age),least(a,b),sort_array(array(a,b,age))[2],field('射手座',c),find_in_set(c,'射手座,白羊座'),elt(b+1,'无','有') from wide;
-- expect: error [Error 10015]
select decode(blood_type,'A',1,0) from person_info;
-- expect: ordered
select age,count(*) from person_info group by age order by age desc nulls first;
-- expect: ordered
select floor(age/10)*10 as band,count(*) from person_info group by floor(age/10) order by band;
-- expect: error [Error 10025]
select age+1 from person_info group by 1+age;
select 'all' k,count(*) from person_info where age>100 group by 'all';
select count(*),sum(age),collect_list(name),max(name) from person_info where age>100;
