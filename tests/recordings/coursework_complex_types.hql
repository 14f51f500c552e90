-- 集合类型：array、map、struct
create table person(
name string,
friends array<string>,
scores map<string, int>,
address struct<street:string, city:string,zip:int>
)
row format delimited fields terminated by ','
collection items terminated by '_'
map keys terminated by ':'
lines terminated by '\n';
load data local inpath "${hivevar:data}/coursework/friends.txt" into table person;
desc person;
select * from person;
select friends[1],scores['数学'],address.city,Address.ZIP+1,p.address.street from person p;
select name,size(friends),size(scores),map_keys(scores)[0],map_values(scores),array_contains(friends,'小明'),friends[-1] from person;
select name from person where array_contains(map_keys(scores),'英语') or address.city like 'L%';
select name,subject,mark from person lateral view outer explode(scores) s as subject,mark;
select name,f,k from person lateral view explode(friends) a as f lateral view explode(map_keys(scores)) b as k;
select address.city,count(*) from person group by address.city;
select address,count(*) from person group by address;
select distinct friends from person;
select name,friends from person order by friends,name;
-- expect: error [Error 10042]
select scores.`数学` from person;
-- expect: error [Error 10033]
select address['city'] from person;
-- expect: error
select friends['a'] from person;
-- expect: error
select address.country from person;
-- expect: error [Error 10009]
select address.* from person;
-- expect: error [Error 10016]
select name from person where friends=array('小明');
-- expect: error
select name from person where '小明' in friends;
-- expect: error
select name from person where '小明' in (friends);
-- expect: error
select cast(friends as string) from person;
-- expect: error [Error 10014]
select concat(name,friends) from person;
-- expect: error [Error 10016]
select array_contains(map_values(scores),'88') from person;
insert into person select '新人',array('a','b'),map('语文',1),named_struct('street','s','city','c','zip',1);
-- expect: error [Error 10044]
insert into person select '新人',array('a'),str_to_map('语文:1'),named_struct('street','s','city','c','zip',1);
-- expect: error [Error 10044]
insert into person select '新人',array('a'),map('语文',1),struct('s','c',1);
-- expect: error [Error 10044]
insert into person select '空',null,null,null;
select collect_list(named_struct('n',name,'c',address.city)) from person where name like '小%';
select max(struct(scores['数学'],name)).col2 from person;
select name,str_to_map(concat_ws(',',collect_list(concat(k,':',v)))) from person lateral view explode(scores) s as k,v group by name;
select inline(array(address)) from person;
select name,if(size(friends)>1,friends,array()) ,coalesce(scores['英语'],0),nvl(friends,array('无')) from person;
-- expect: error
create table bad(a array);
-- expect: error
create table bad(m map<string:int>);
-- expect: error
create table bad(s struct<a string,b int>);
-- expect: error
create table bad(a array<string>) row format delimited collection items terminated by '_' fields terminated by ',';
