-- 影评案例：多字符分隔符和 JSON
create table t_movie(movieid bigint,moviename string,movietype string)
row format serde 'org.apache.hadoop.hive.serde2.RegexSerDe'
with serdeproperties('input.regex'='(.*)::(.*)::(.*)','output.format.string'='%1$s %2$s %3$s') stored as textfile;
load data local inpath '${hivevar:data}/coursework/movies.dat' into table t_movie;
create table wrong_movie(id int,name string,kind string) row format delimited fields terminated by '::';
load data local inpath '${hivevar:data}/coursework/movies.dat' into table wrong_movie;
select * from wrong_movie;
create table rate_json(line string);
load data local inpath '${hivevar:data}/coursework/ratings.json' into table rate_json;
create table t_rate as select json_tuple(line,'movie','rate','timeStamp','uid') as(movie,rate,ts,uid) from rate_json;
select get_json_object(line,'$.timestamp'),get_json_object(line,'$.timeStamp')+0,get_json_object(line,'movie') from rate_json;
-- expect: error [Error 10014]
select from_unixtime(ts) from t_rate;
select uid,year(from_unixtime(cast(ts as bigint))) y,from_unixtime(cast(ts as int),'yyyy/MM/dd hh:mm a'),from_unixtime(bigint(ts),'yyyy年MM月dd日 E') from t_rate;
-- expect: error [Error 10014]
select from_unixtime(ts/1000) from t_rate;
-- expect: ordered
select m.moviename,avg(r.rate) avgrate,count(r.rate) total,sum(rate),max(rate) from t_rate r join t_movie m on r.movie=m.movieid group by m.moviename order by avgrate desc,moviename;
select substr(moviename,-5,4) yr,regexp_extract(moviename,'\\((\\d{4})\\)',1),regexp_extract(moviename,'^(.*) \\('),instr(moviename,'(') from t_movie;
-- expect: error
select regexp_extract(moviename,'(',1) from t_movie;
-- expect: error
select regexp_extract(moviename,'\\d+') from t_movie;
select split(movietype,'|'),split(movietype,'\\|'),split(movietype,'[|]')[0] from t_movie;
create view v_type as select m.*,tv.type from t_movie m lateral view explode(split(movietype,"\\|")) tv as type;
select type,moviename from (select type,moviename,row_number() over(partition by type order by avg(rate) desc,moviename) rn from v_type v join t_rate r on v.movieid=r.movie group by type,moviename) x where rn=1;
-- expect: error [Error 10085]
select moviename,type from t_movie lateral view explode(split(movietype,'\\|')) tv as type join t_rate r on movieid=r.movie;
-- expect: error
select moviename,type from t_rate r join t_movie m on m.movieid=r.movie lateral view explode(split(movietype,'\\|')) tv as type where r.uid=3;
-- expect: error
select percentile(rate,0.5) from t_rate;
select percentile(cast(rate as int),0.5),percentile_approx(cast(rate as double),0.5) from t_rate;
-- expect: error [Error 10014]
select rate,count(*),repeat('*',count(*)) from t_rate group by rate;
select rate,rpad('',cast(count(*) as int),'*') from t_rate group by rate;
-- expect: error
insert into t_movie values(9,'x','y');
select j.* from (select explode(split(regexp_replace(regexp_replace('[{"site":"a.example","名":"甲"},{"site":"b.example","名":"乙"}]','\\[|\\]',''),'\\}\\,\\{','\\}\\;\\{'),'\\;')) as js) t lateral view json_tuple(js,'site','名') j as site,nm;
select get_json_object('[{"a":1.50},{"a":[1,2]}]','$[0].a'),get_json_object('[{"a":1},{"a":2}]','$.[1].a'),get_json_object('{"a":[{"b":"x"},{"b":"y"}]}','$.a.b'),get_json_object('{"a":[{"b":"x"}]}','$.a[*].b'),get_json_object("{'a':1}",'$.a');
-- expect: error [Error 10004]
select movie,json_tuple(line,'rate') from rate_json;
