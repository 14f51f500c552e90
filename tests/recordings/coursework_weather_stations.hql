-- Weather readings with fixed widths
create table raw(line string);
load data local inpath '${hivevar:data}/coursework/weather.txt' into table raw;
create table records as select substr(line,1,4) year,substr(line,6,2) month,substr(line,9,2) day,cast(substr(line,14,6) as int) padded,cast(trim(substr(line,14,6)) as int) temperature,split(line,'\\s+')[6] pressure,split(line,' ')[4] oops from raw;
describe records;
select * from records;
SELECT year, MAX(temperature)/10, min(temperature)/10.0, max(pressure), max(pressure+0), avg(pressure) FROM records WHERE temperature != -9999 GROUP BY year;
create table by_year(year string,n bigint); create table hottest(year int,t decimal(4,1));
FROM records INSERT OVERWRITE TABLE by_year SELECT year, COUNT(DISTINCT month) GROUP BY year
 INSERT OVERWRITE TABLE hottest SELECT year, max(temperature)/10*9/5+32 WHERE temperature<>-9999 GROUP BY year;
select * from by_year natural join hottest;
select * from by_year b join hottest h on b.year=h.year;
SELECT month, AVG(max_temperature) FROM (SELECT month, year, MAX(if(temperature=-9999,null,temperature)) AS max_temperature FROM records GROUP BY month, year) mt GROUP BY month;
select concat_ws('-',year,month,day) d,temperature from records r left semi join (select max(temperature) m from records) x on r.temperature=x.m;
-- warmer than the day before
select b.day from records a cross join records b on datediff(concat(b.year,'-',b.month,'-',b.day),concat(a.year,'-',a.month,'-',a.day))=1 where b.temperature>=a.temperature;
select case when month in (12,1,2) then 'winter' when month between 6 and 8 then 'summer' else 0 end season,count(*) from records group by case when month in (12,1,2) then 'winter' when month between 6 and 8 then 'summer' else 0 end;
create table fixed(y int,m tinyint,d tinyint,t smallint) row format serde 'org.apache.hadoop.hive.serde2.RegexSerDe' with serdeproperties('input.regex'='(\\d{4}) (\\d\\d) (\\d\\d) .. +(-?\\d+).*','output.format.string'='%1$s %2$s');
load data local inpath '${hivevar:data}/coursework/weather.txt' into table fixed;
select y,m*d,t*t,abs(t),sign(t),pmod(t,10),-t from fixed;
-- expect: error [Error 10016]
select concat_ws('-',y,m,d) from fixed;
