CREATE TABLE spelled (s STRING);
INSERT INTO spelled VALUES (NULL), (''), ('x'), ('2020-01-31'), ('2020-02-29 23:59:59'), ('2019-12-30 12:00:00.5'), ('2020-1-5'), ('2020-1-5 1:2:3'), ('2020-02-30'), ('2020-13-45'), ('2020-00-00'), ('20-1-5'), (' 2020-01-05 '), ('2020- 01- 05'), ('2020-01-05x'), ('2020-01-05T10:11:12'), ('2020-01-05 10:11'), ('2020-01-05 25:61:61'), ('2020-01-05  10:11:12'), ('2020-01-05 10:11:12.'), ('2020-01-05 10:11:12.1234567891'), ('2020-01-05 10:11:12 UTC'), ('2020-01-051'), ('2020--1-05'), ('2020/01/05'), ('20200105'), ('2020-01'), ('10:11:12'), ('2020-03-08 02:30:00'), ('2020-11-01 01:30:00'), ('1969-12-31 15:59:59.999'), ('1899-12-31 23:00:00'), ('1581-10-04 12:00:00'), ('1583-01-01'), ('1000-03-02'), ('0002-01-01 00:00:00'), ('9998-12-31 23:59:59.999999999'), ('2050-07-01 00:00:00'), ('2020年01月05日');
SELECT s, cast(s AS DATE), cast(s AS TIMESTAMP), to_date(s), year(s), quarter(s), month(s), day(s), weekofyear(s), dayofweek(s), hour(s), minute(s), second(s) FROM spelled;
SELECT s, date_add(s, 30), date_sub(s, 365), datediff(s, '2020-01-01'), add_months(s, 1), add_months(s, -11), last_day(s), next_day(s, 'fri'), trunc(s, 'MM'), trunc(s, 'Q'), trunc(s, 'YEAR'), months_between(s, '2020-01-31 06:00:00') FROM spelled;
SELECT s, unix_timestamp(s), unix_timestamp(s, 'yyyy-MM-dd'), unix_timestamp(s, 'yyyyMMdd'), unix_timestamp(s, 'yy-M-d'), unix_timestamp(s, 'YYYY-MM-dd'), unix_timestamp(s, 'yyyy-mm-dd'), unix_timestamp(s, 'yyyy-MM-DD'), unix_timestamp(s, 'yyyy-MM'), unix_timestamp(s, 'HH:mm:ss') FROM spelled;
SELECT s, unix_timestamp(s, "yyyy-MM-dd'T'HH:mm:ss"), unix_timestamp(s, 'yyyy-MM-dd hh:mm:ss.SSS'), unix_timestamp(s, 'yyyy-MM-dd HH:mm:ss z'), unix_timestamp(s, 'yyyy年MM月dd日'), unix_timestamp(s, 'yyyy-ww-u'), unix_timestamp(s, 'yyyy-MM-W'), unix_timestamp(s, 'yyyy-MM-F'), unix_timestamp(s, 'yyyy-MM-u'), unix_timestamp(s, 'yyyy-MM-dd kk') FROM spelled;
SELECT s, date_format(s, 'yyyy-MM-dd HH:mm:ss.SSS'), date_format(s, 'G y yy yyy YYYY M MMM MMMM L w W D d F E EEEE u'), date_format(s, "a H k K h m s S 'o''clock' ''"), date_format(s, 'z zzzz Z X XX XXX'), from_utc_timestamp(s, 'Asia/Shanghai'), to_utc_timestamp(s, 'Europe/London'), from_utc_timestamp(s, 'GMT-0530') FROM spelled;
SELECT unix_timestamp('05/Jan/2020:10:11:12 +0800', 'dd/MMM/yyyy:HH:mm:ss Z'), unix_timestamp('sunday, 5 JANUARY 20 12:05 am', 'E, d MMM yy h:mm a'), unix_timestamp('Sun Jan 05 10:11:12 CST 2020', 'EEE MMM dd HH:mm:ss zzz yyyy'), unix_timestamp('2020-01-05T10:11:12-05:30', "yyyy-MM-dd'T'HH:mm:ssXXX"), unix_timestamp('2020-01-05 Z', 'yyyy-MM-dd X'), unix_timestamp('2020 GMT+8:00', 'yyyy z'), unix_timestamp('5Jan2020', 'ddMMMyyyy'), unix_timestamp('2020', 'yyyyMMdd'), unix_timestamp('2020015', 'yyyyMMdd'), unix_timestamp('20200105101112', 'yyyyMMdd'), unix_timestamp('44 BC', 'y G'), unix_timestamp('x', 'yyyy'), unix_timestamp('2020', cast(NULL AS STRING)), unix_timestamp('3 PM', 'H a'), unix_timestamp('PM', 'a');
SELECT from_unixtime(0), from_unixtime(-1, 'yyyyMMddHH'), from_unixtime(1600000000000), from_unixtime(-99999999999), from_unixtime(9223372036854775807), from_unixtime(1604219400, 'HH:mm z'), from_unixtime(1604223000, 'HH:mm z'), from_unixtime(NULL), from_unixtime(1, NULL), date_format('2020-01-05', 'q'), date_format('2020-01-05', ''), next_day('2020-01-05', 'x'), trunc('2020-05-05', 'mm'), last_day(NULL), add_months(NULL, 1), year(20200105), hour(DATE '2020-01-05');
-- expect: error 10014
SELECT from_unixtime(1, 'q');
-- expect: error 10014
SELECT from_unixtime('1');
-- expect: error 10014
SELECT date_add('2020-01-05', 1L);
-- expect: error 10016
SELECT add_months('2020-01-05', 1L);
-- expect: error 10014
SELECT datediff(1, 2);
-- expect: error 10016
SELECT date_format(1, 'y');
