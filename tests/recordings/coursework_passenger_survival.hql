-- Titanic-style exploration and feature preparation
create table titanic(PassengerId int,Survived tinyint,Pclass int,Name string,Sex string,Age float,Fare double,Cabin string) row format delimited fields terminated by ',' escaped by '\\' null defined as '';
insert into titanic values(1,0,3,'Braund, Mr. Owen',"male",22,7.25,''),(2,1,1,'Cumings, Mrs. John (Florence)','female',38,71.2833,'C85'),(3,1,3,'Heikkinen, Miss. Laina','female',0.42,7.925,NULL),(4,0,3,'Moran, Mr. James','male',NULL,8.4583,' '),(5,1,1,'Fortune, Miss. Mabel','female',23.5,263,'C23 C25');
select * from titanic;
select sex,pclass,avg(survived),sum(survived)*100/count(*),avg(age),min(age),sum(age) from titanic group by sex,pclass with rollup;
select count(*)-count(age) missing_age,sum(if(cabin is null or trim(cabin)='',1,0)),sum(case when isnull(age) then 1 end),avg(nvl(age,0)) from titanic;
select regexp_extract(name,' ([A-Za-z]+)\\.',1) title,substring_index(name,',',1),trim(split(split(name,',')[1],'[.]')[0]),substr(cabin,1,1),coalesce(age,round(avg(age) over(partition by sex),1)) from titanic;
select concat(floor(age/10)*10,'-',floor(age/10)*10+9) band,int(age/10),count(*) from titanic group by floor(age/10),int(age/10);
select (fare-min(fare) over())/(max(fare) over()-min(fare) over()),(fare-avg(fare) over())/stddev_pop(fare) over(),ln(fare+1),1/(1+exp(-fare)),sqrt(age-1),log(survived) from titanic;
select passengerid from titanic where age=0.42 or age between 23 and 23.5;
select passengerid from titanic where age=cast(0.42 as float) or age in (22,38.0);
select passengerid,if(rand(42)<0.7,'train','test'),abs(hash(name))%10,elt(pclass,'first','second','third'),field(sex,'male','female') from titanic;
select passengerid from titanic where not age>30;
select corr(fare,survived),regr_slope(fare,age),regr_intercept(fare,age),percentile_approx(age,array(0.5,0.9),100) from titanic;
select -sum(p*log2(p)) entropy from (select count(*)/sum(count(*)) over() p from titanic group by survived) t;
select k,v from titanic lateral view explode(map('age',age,'fare',fare,'sex',sex)) m as k,v where passengerid=3;
create temporary macro is_child(a float) nvl(a<16,false);
select is_child(age),count(*) from titanic group by is_child(age);
select count(*) from titanic tablesample(3 rows);
