-- Assignment 4: a retail star schema
CREATE DATABASE IF NOT EXISTS Retail_DW; USE retail_dw;
CREATE TABLE dim_date STORED AS ORC AS
SELECT cast(date_format(d,'yyyyMMdd') AS INT) date_key, d, quarter(d) q, date_format(d,'EEEE') day_name, date_format(d,'MMM') mon, weekofyear(d) wk, date_format(d,'D') doy, pmod(datediff(d,'1970-01-04'),7) dow, d=last_day(d) is_month_end
FROM (SELECT date_add('2020-12-29', i) d FROM (SELECT 1) one LATERAL VIEW posexplode(split(space(6),' ')) pe AS i, x) days;
DESC dim_date;
SELECT * FROM dim_date;
CREATE TABLE dim_product (product_key INT, name STRING, category STRING, price DECIMAL(9,2), PRIMARY KEY (product_key) DISABLE NOVALIDATE);
INSERT INTO dim_product SELECT row_number() OVER (ORDER BY name)+100, * FROM (SELECT inline(array(struct('Tea','Drinks',3.5),struct('Café au lait','Drinks',4.2),struct('O\'Brien''s pie','Food',7.0))) AS (name,category,price)) s;
CREATE TABLE fact_sales (date_key INT, product_key INT, qty SMALLINT, discount FLOAT) CLUSTERED BY (product_key) SORTED BY (date_key DESC) INTO 2 BUCKETS STORED AS PARQUET;
INSERT INTO TABLE fact_sales VALUES (20201230,101,2,0.1),(20201231,102,1,0),(20210101,103,10,0.25),(20210103,101,-1,NULL),(20210104,999,3,0.05);
CREATE VIEW sales_v (yr COMMENT 'year', category, name, gross, net) AS SELECT year(d.d), p.category, p.name, qty*price, qty*price*(1-discount) FROM fact_sales f JOIN dim_date d ON (f.date_key=d.date_key) LEFT JOIN dim_product p ON (p.product_key=f.product_key);
DESCRIBE sales_v;
SELECT * FROM sales_v;
SELECT coalesce(yr,'All years') yr, IF(grouping(category)=1,'Total',nvl(category,'Unknown')) category, sum(gross) FROM sales_v GROUP BY yr, category WITH CUBE;
-- expect: ordered
SELECT yr, name, sum(gross) g, GROUPING__ID FROM sales_v GROUP BY yr, name GROUPING SETS ((yr,name), yr, ()) HAVING sum(gross)>7 ORDER BY GROUPING__ID, g, yr;
SELECT /*+ MAPJOIN(p) */ printf('%-14s %6.2f', name, cast(sum(qty*price) as double)), concat('$',format_number(sum(qty*price)*1000,2)) FROM fact_sales f JOIN dim_product p ON f.product_key=p.product_key GROUP BY name;
SELECT name, 100*sum(gross)/sum(sum(gross)) OVER () pct, sum(sum(gross)) OVER (ORDER BY sum(gross) DESC ROWS UNBOUNDED PRECEDING) FROM sales_v GROUP BY name;
-- expect: error
INSERT INTO sales_v VALUES (1,'a','b',1,1);
-- expect: error
DROP TABLE sales_v;
SHOW TABLES LIKE 'dim*|fact*';
SHOW VIEWS;
