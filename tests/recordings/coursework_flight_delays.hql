-- Airline on-time performance
CREATE TABLE flights (Year INT, Month INT, DayofMonth INT, DepTime INT, UniqueCarrier STRING, ArrDelay STRING, Origin STRING, Dest STRING, Cancelled INT) STORED AS SEQUENCEFILE;
INSERT INTO flights VALUES (2008,1,3,2003,'WN','-14','IAD','TPA',0),(2008,1,3,754,'WN','2','TPA','IAD',0),(2008,2,30,5,'AA','NA','IAD','LAX',1),(2008,12,13,2400,'DL','134','LAX','TPA',0),(2007,12,13,NULL,'AA','15','IAD','TPA',0);
-- expect: error
CREATE TABLE airports STORED AS AVRO AS SELECT stack(3,'IAD',38.94,-77.46,'TPA',27.98,-82.53,'LAX',33.94,-118.41) AS (iata,lat,`long`);
CREATE TABLE airports STORED AS AVRO AS SELECT stack(3,'IAD',38.94D,-77.46D,'TPA',27.98D,-82.53D,'LAX',33.94D,-118.41D) AS (iata,lat,`long`);
-- expect: ordered
SELECT UniqueCarrier, AVG(ArrDelay) AvgDelay, MAX(ArrDelay), SUM(IF(ArrDelay>15,1,0))/COUNT(*) Late, SUM(Cancelled) FROM flights GROUP BY UniqueCarrier ORDER BY avgdelay DESC;
SELECT lpad(DepTime,4,'0'), floor(DepTime/100), DepTime DIV 100*60+DepTime%100, concat(year,'-',month,'-',dayofmonth), cast(concat(year,'-',month,'-',dayofmonth) as date), date_format(concat(year,'-',month,'-',dayofmonth),'EEE'), printf('%04d-%02d',year,month) FROM flights;
SELECT DISTINCT origin, dest, round(2*6371*asin(sqrt(pow(sin(radians(b.lat-a.lat)/2),2)+cos(radians(a.lat))*cos(b.lat*pi()/180)*power(sin(radians(b.`long`-a.`long`)/2),2))),1) km FROM flights JOIN airports a ON origin=a.iata JOIN airports b ON dest=b.iata;
SELECT airport, sum(n) FROM (SELECT Origin airport, count(*) n FROM flights GROUP BY Origin UNION ALL SELECT Dest, count(*) FROM flights GROUP BY Dest) u GROUP BY airport;
-- expect: error ParseException
SELECT origin FROM flights ORDER BY origin LIMIT 1 UNION ALL SELECT dest FROM flights;
-- expect: ordered
SELECT origin AS a FROM flights UNION DISTINCT SELECT dest FROM flights ORDER BY a DESC LIMIT 2;
SELECT sort_array(array(origin,dest)) route, count(*) FROM flights GROUP BY sort_array(array(origin,dest));
SELECT f.origin, f.dest, g.dest FROM flights f, flights g WHERE f.dest=g.origin AND f.origin!=g.dest AND g.deptime>f.deptime;
-- expect: error
SELECT histogram_numeric(cast(arrdelay as int),4), percentile(cast(arrdelay as bigint),array(0.25,0.5,0.75)), covar_pop(deptime,arrdelay), stddev_samp(arrdelay) FROM flights;
-- expect: ordered
SELECT year, month, count(*) FROM flights GROUP BY year, month ORDER BY 1 DESC, 2;
-- expect: ordered
SELECT origin, count(*) n FROM flights GROUP BY origin ORDER BY n DESC, origin;
-- expect: error [Error 10004]
SELECT origin, arrdelay+0 d FROM flights WHERE d>0;
ANALYZE TABLE flights COMPUTE STATISTICS;
SELECT min(deptime), max(deptime), count(deptime), count(1) FROM flights;
INSERT OVERWRITE DIRECTORY '${hivevar:scratch}/late' ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' NULL DEFINED AS '' SELECT origin, deptime, array(year,month) FROM flights;
CREATE EXTERNAL TABLE late(line STRING) LOCATION '${hivevar:scratch}/late';
SELECT regexp_replace(line,'\002','^B') FROM late;
