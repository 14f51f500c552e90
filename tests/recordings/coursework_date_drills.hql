-- 日期函数练习
select unix_timestamp('2023-10-28','yyyy-MM-dd'),unix_timestamp('2023-10-28'),unix_timestamp('20231028 13:01:03','yyyyMMdd HH:mm:ss'),unix_timestamp('2023/10/28 1:2','yyyy/MM/dd HH:mm');
select from_unixtime(1698451200),from_unixtime(1698451200123),from_unixtime(cast(1698451200123/1000 as bigint),'yyyy-mm-dd'),from_unixtime(0,'YYYY-MM-DD');
-- expect: error [Error 10014]
select from_unixtime('1698451200');
select from_unixtime(unix_timestamp('20231028','yyyymmdd'),'yyyy-mm-dd'),from_unixtime(unix_timestamp('2023年3月5日','yyyy年M月d日'),'yyyyMMdd');
-- expect: error [Error 10014]
select from_unixtime(unix_timestamp(20231028,'yyyyMMdd'));
select to_date('20231028'),to_date('2023/10/28'),to_date('2023-10-28T12:00:00Z'),year('2023'),month('2023-10'),day('2023-10-28 25:00:00');
-- expect: error [Error 10015]
select to_date('2023-10-28','yyyy-MM-dd');
select date_format('2023-10-28','%Y-%m-%d'),date_format('2023-12-31','YYYY-ww'),date_format('2023-10-28 15:04:05','h:mm a, EEEE'),date_format('2023/10/28','yyyy'),date_format('2023-10','yyyy');
select date_format('2023-10-28','yyyy-MM-ddTHH');
select date_format('2023-10-28 01:02:03',"yyyy-MM-dd'T'HH:mm:ss.SSS");
select datediff('2023-11-04','2023-10-28 23:00:00'),datediff('20231104','20231028'),date_add('2023-10-28',-30),date_sub('2023-03-01',dayofmonth('2023-03-01'));
-- expect: error [Error 10014]
select date_add('2023-10-28',interval 1 day);
-- expect: error [Error 10014]
select date_add('2023-10-28','1');
-- expect: error [Error 10014]
select date_add('2023-10-28',1.0);
-- expect: error [Error 10004]
select datediff(day,'2023-10-28','2023-11-04');
-- expect: error [Error 10011]
select dateadd('2023-10-28',1);
-- expect: error [Error 10011]
select now();
select add_months('2023-01-31',1),add_months('2023-02-28',1),months_between('2023-03-31','2023-02-28'),months_between('2023-03-15','2023-01-01'),trunc('2023-10-28','MM'),trunc('2023-10-28','mm'),trunc('2023-10-28','Q'),trunc('2023-10-28','DD');
select next_day('2023-10-28','星期一'),next_day('2023-10-28','monday'),dayofweek('2023-10-28'),weekofyear('2023-01-01'),last_day('2024-02'),extract(month from '2023-10-28');
select date '2023-10-28'+interval '1' month,timestamp '2023-10-28 10:00:00'-interval '90' minute,date '2023-10-28'-date '2023-01-01',cast('2023-10-28' as date)+1 days;
-- expect: error [Error 10014]
select '2023-10-28'+interval 1 day;
select '2023-10-28'+1,'2023-10-28'>'2023-9-1',cast('2023-10-28' as date)>'2023-9-1',cast('2023-10-28' as timestamp)='2023-10-28';
-- expect: error
select cast(1698451200 as timestamp),cast(1698451200.5 as timestamp),cast('2023-10-28 10:00' as timestamp),cast(20231028 as date);
select cast(1698451200 as timestamp),cast(1698451200.5 as timestamp),cast('2023-10-28 10:00' as timestamp),from_utc_timestamp(1698451200000,'GMT+8'),to_utc_timestamp('2023-10-28','Beijing');
-- expect: error [Error 10014]
select (unix_timestamp('2023-10-28 12:30:00')-unix_timestamp('2023-10-28 10:00:00'))/3600 hours,concat(lpad(floor(9000/3600),2,'0'),':',lpad(9000%3600 div 60,2,'0'));
-- expect: error [Error 10014]
select length(current_date),length(cast(unix_timestamp() as string)),year(current_timestamp())>2000,datediff(current_date(),date_sub(current_date,7));
select regexp_replace(date_add('2023-10-28',1),'-',''),substr(add_months('2023-10-28',-1),1,7),concat_ws('',split('2023-10-28','-')),int(date_format('2023-10-28','yyyyMMdd'))+4;
-- expect: error [Error 10016]
select concat_ws('~',date_add('2023-10-28',1),'x');
select date '2023-02-30';
-- expect: error
select 1 as date;
-- expect: error [Error 10001]
select 1 from dual;
