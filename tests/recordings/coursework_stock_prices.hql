-- Lab 3: NYSE daily prices
-- expect: error ParseException
CREATE EXTERNAL TABLE stocks (exchange STRING, symbol STRING);
CREATE EXTERNAL TABLE IF NOT EXISTS stocks (`exchange` STRING, symbol STRING, ymd STRING, price_open FLOAT, price_high FLOAT, price_low FLOAT,
 price_close FLOAT, volume INT, price_adj_close FLOAT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '${hivevar:scratch}/stocks'
 TBLPROPERTIES("skip.header.line.count"="1");
LOAD DATA LOCAL INPATH '${hivevar:data}/coursework/stocks.csv' OVERWRITE INTO TABLE stocks;
Select * From stocks;
SELECT year(ymd), avg(price_close) FROM stocks WHERE `exchange` = 'NASDAQ' AND symbol = 'AAPL' GROUP BY year(ymd) HAVING avg(price_close) > 50.0;
select symbol, price_high-price_low spread, (price_close-price_open)/price_open*100 pct, volume*2, volume*price_close, round(price_close,1), price_close*1.1 from stocks;
select symbol,ymd,avg(price_close) over w ma3,max(price_high) over w,price_close-lag(price_close) over (partition by symbol order by ymd) from stocks window w as (partition by symbol order by ymd rows 2 preceding);
-- peaks and troughs
select symbol,ymd,case when price_close>p and price_close>n then 'peak' when price_close<p and price_close<n then 'trough' end from (select *,lag(price_close,1,0) over(partition by symbol order by ymd) p,lead(price_close,1,price_close) over(partition by symbol order by ymd) n from stocks) s;
select a.symbol,b.symbol,month(a.ymd),(avg(a.price_high*b.price_high)-(avg(a.price_high)*avg(b.price_high))) cov from stocks a join stocks b on a.ymd=b.ymd where a.symbol<b.symbol group by a.symbol,b.symbol,month(a.ymd);
select symbol,corr(price_open,price_close),stddev(price_close),var_samp(price_low),percentile(volume,0.5),percentile_approx(price_close,0.5) from stocks group by symbol;
-- expect: error
select percentile(price_close,0.5) from stocks;
select symbol,max(struct(price_close,ymd)).col2 best_day,format_number(sum(volume),0),cast(max(price_close) as decimal(10,3)),cast(min(price_low) as double) from stocks group by symbol;
-- expect: error [Error 10004]
SELECT symbol, `price.*` FROM stocks;
set hive.support.quoted.identifiers=none;
SELECT `(price_.*|volume)?+.+` FROM stocks where symbol="IBM";
SELECT s.ymd, s.symbol, s.price_close FROM stocks s DISTRIBUTE BY s.symbol SORT BY s.symbol ASC, s.ymd ASC;
select count(distinct symbol), count(distinct ymd), count(price_adj_close) from stocks;
