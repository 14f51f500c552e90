CREATE TABLE moments (t TIMESTAMP, d DATE, n INT, zone STRING);
INSERT INTO moments VALUES (NULL, NULL, NULL, NULL), ('2020-01-31 20:00:00', '2020-01-31', 1, 'PST'), ('2020-03-07 02:30:00.25', '2020-03-08', -1, 'CST'), ('2020-10-31 01:30:00', '2020-02-29', 12, 'GMT+8'), ('1969-12-31 15:59:59.999999999', '1969-12-31', -13, 'UTC+8'), ('9990-06-30 23:59:59.123456789', '9990-06-30', 0, 'Australia/Lord_Howe'), ('1901-02-28 00:00:00', '1582-10-15', -2, 'Asia/Kolkata'), ('1988-04-17 02:30:00', '0100-01-01', 100, 'PRC'), ('2021-01-03 00:00:00', NULL, 7, 'EST');
SELECT t, t + INTERVAL '1' DAY, t - INTERVAL '1 2:3:4.5' DAY TO SECOND, t + INTERVAL '1' MONTH, INTERVAL '1-2' YEAR TO MONTH + t, t - INTERVAL (n) MONTH, t + INTERVAL (n) HOUR, t - d, d - t, t - TIMESTAMP '2020-01-01 00:00:00.5' FROM moments;
SELECT d, d + INTERVAL '1' DAY, d - INTERVAL '1' YEAR, d + INTERVAL (n) MONTH, d + INTERVAL (n) SECOND, d - DATE '2020-01-01', date_add(d, n), date_sub(t, n), datediff(t, d), add_months(d, n), add_months(t, n), months_between(t, d), last_day(t), next_day(d, 'SU'), unix_timestamp(t), unix_timestamp(d), date_format(d, 'yyyy/MM/dd HH'), weekofyear(t), dayofweek(d) FROM moments;
SELECT t, floor_second(t), floor_minute(t), floor_hour(t), floor_day(t), floor_week(t), floor_month(t), floor_quarter(t), floor_year(t), from_utc_timestamp(t, zone), to_utc_timestamp(t, zone), from_utc_timestamp(d, zone) FROM moments;
SELECT n, INTERVAL (n) MONTH, INTERVAL (n) MINUTE, year(INTERVAL (n) MONTH), month(INTERVAL (n) MONTH), day(t - d), hour(t - d), minute(t - d), second(t - d), INTERVAL (n) YEAR - INTERVAL '1' MONTH, INTERVAL (n) DAY + INTERVAL '0.5' SECOND FROM moments;
SELECT INTERVAL '-0 0:0:0.5' DAY TO SECOND, INTERVAL '-0-1' YEAR TO MONTH, INTERVAL '-1.5' SECOND, 30 days, interval_day_time('1 24:0:0'), interval_year_month('1-12'), interval_day_time(' +1 2:3:4 '), INTERVAL '999999999' DAY;
SELECT trunc(1234.567D, 1), trunc(-1234.567D, -2), trunc(1234), trunc(cast(1.99 AS FLOAT), 1), trunc(125Y, -1), trunc(1.15D, 2), trunc(-15L, -1), trunc(15L, -30), trunc(-0.5D), trunc(0.1D + 0.2D, 17), trunc(cast(NULL AS INT), 1);
SELECT n, trunc(cast(n AS DECIMAL(5,2)) / 8, 1) FROM moments;
-- expect: error Wrong arguments
SELECT DATE '2020-01-01' + 1;
-- expect: error Wrong arguments
SELECT INTERVAL '1' YEAR + INTERVAL '1' DAY;
-- expect: error 10014
SELECT floor_day('2020-01-01 10:00:00');
