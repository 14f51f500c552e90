-- Each case is a name, HiveQL, and after `duckdb:` DuckDB's nearest equivalent where that is spelled otherwise.
-- Each sums up its rows, so that the answers can be compared. benchmarks/wide.py makes the tables.

-- filter on a string
SELECT count(*), sum(quantity) FROM events WHERE city = 'city 3' AND price > 100;

-- group by few strings
SELECT city, count(*), sum(amount), avg(price) FROM events GROUP BY city ORDER BY city NULLS FIRST;

-- group by many strings
SELECT count(*), max(n) FROM (SELECT code, count(*) AS n FROM events GROUP BY code) t;

-- group by sparse, skewed integers
SELECT count(*), max(total) FROM (SELECT account, sum(quantity) AS total FROM events GROUP BY account) t;

-- rollup
SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM events GROUP BY ROLLUP (city, quantity, sold)) t;

-- count distinct
SELECT count(DISTINCT account), count(DISTINCT code) FROM events;

-- count distinct in groups
SELECT city, count(DISTINCT account) FROM events GROUP BY city ORDER BY city NULLS FIRST;

-- count distinct long strings
SELECT count(DISTINCT url) FROM events;

-- deviation and correlation
SELECT city, stddev_pop(price), corr(price, quantity) FROM events GROUP BY city ORDER BY city NULLS FIRST;

-- greatest struct of each group
SELECT max(m.id) FROM (SELECT max(named_struct('p', price, 'id', id)) m FROM events GROUP BY city) t
duckdb: SELECT max(m.id) FROM (SELECT max({'p': price, 'id': id}) m FROM events GROUP BY city) t;

-- join on sparse integers
SELECT a.tier, count(*), sum(e.quantity) FROM events e JOIN accounts a ON e.account = a.account GROUP BY a.tier ORDER BY a.tier;

-- left join on strings
SELECT count(*), count(a.tier), sum(e.quantity) FROM events e LEFT JOIN accounts a ON e.code = a.code;

-- join on two sparse keys
SELECT count(*) FROM events a JOIN (SELECT DISTINCT account, sold FROM events WHERE quantity = 1) b ON a.account = b.account AND a.sold = b.sold;

-- IN a subquery of strings
SELECT count(*) FROM events WHERE code IN (SELECT code FROM accounts WHERE tier = 1);

-- anti join
SELECT count(*) FROM accounts a WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.account = a.account AND e.quantity = 9);

-- join on five ranges
SELECT count(*) FROM events e JOIN (SELECT DISTINCT tier FROM accounts) t ON e.quantity BETWEEN t.tier AND t.tier + 1;

-- join on 2,000 ranges
SELECT count(*) FROM (SELECT price FROM events WHERE id < 200000) e JOIN (SELECT id * 0.5 AS lo, id * 0.5 + 0.5 AS hi FROM events WHERE id < 2000) b ON e.price >= b.lo AND e.price < b.hi;

-- join on a key and a range
SELECT count(*) FROM events a JOIN events b ON a.city = b.city AND b.id BETWEEN a.id + 1 AND a.id + 100 WHERE a.id < 100000 AND b.id < 100000;

-- join on either of two keys
SELECT count(*) FROM events e JOIN accounts a ON e.account = a.account OR e.code = a.code WHERE e.id < 3000 AND a.tier = 1;

-- a WITH query used twice
WITH c AS (SELECT account, sum(price) p FROM events GROUP BY account) SELECT count(*) FROM c WHERE p > (SELECT avg(p) FROM c);

-- union
SELECT count(*) FROM (SELECT account FROM events UNION SELECT account FROM accounts) t;

-- top rows of each group
SELECT count(*), sum(id) FROM (SELECT id, row_number() OVER (PARTITION BY account ORDER BY price DESC, id) AS r FROM events) t WHERE r <= 3;

-- top rows of a few groups
SELECT sum(id) FROM (SELECT id, rank() OVER (PARTITION BY city ORDER BY price DESC) r FROM events) t WHERE r <= 3;

-- latest row, by a time in text
SELECT count(*), sum(id) FROM (SELECT id, rank() OVER (PARTITION BY account ORDER BY logged DESC) r FROM events) t WHERE r = 1;

-- running total
SELECT max(total) FROM (SELECT sum(quantity) OVER (PARTITION BY city ORDER BY id) AS total FROM events) t;

-- lag and a moving average
SELECT sum(earlier), max(mean) FROM (
  SELECT lag(quantity) OVER (PARTITION BY code ORDER BY id) AS earlier,
         avg(quantity) OVER (PARTITION BY code ORDER BY id ROWS BETWEEN 3 PRECEDING AND CURRENT ROW) AS mean
  FROM events) t;

-- explode
SELECT tag, count(*) FROM events LATERAL VIEW explode(split(tags, ',')) v AS tag GROUP BY tag ORDER BY tag
duckdb: SELECT tag, count(*) FROM (SELECT unnest(string_split(tags, ',')) AS tag FROM events) GROUP BY tag ORDER BY tag;

-- collect
SELECT max(size(l)), sum(size(s)) FROM (SELECT collect_list(quantity) AS l, collect_set(quantity) AS s FROM events GROUP BY code) t
duckdb: SELECT max(len(l)), sum(len(s)) FROM (SELECT list(quantity) AS l, list(DISTINCT quantity) AS s FROM events GROUP BY code);

-- percentile
SELECT city, percentile(id, 0.5) FROM events GROUP BY city ORDER BY city NULLS FIRST
duckdb: SELECT city, quantile_cont(id, 0.5) FROM events GROUP BY city ORDER BY city NULLS FIRST;

-- JSON
SELECT sum(CAST(get_json_object(body, '$.item.size') AS INT)) FROM events
duckdb: SELECT sum(CAST(json_extract_string(body, '$.item.size') AS INT)) FROM events;

-- regular expressions
SELECT max(regexp_extract(url, 'id=([0-9]+)', 1)), sum(length(regexp_replace(url, '[0-9]+', ''))) FROM events
duckdb: SELECT max(regexp_extract(url, 'id=([0-9]+)', 1)), sum(length(regexp_replace(url, '[0-9]+', '', 'g'))) FROM events;

-- strings
SELECT max(concat(upper(substr(url, 9, 12)), '-', code)), count(CASE WHEN url LIKE '%/7%' THEN 1 END) FROM events WHERE code IS NOT NULL;

-- dates
SELECT year(sold) AS y, month(sold) AS m, max(datediff(sold, DATE '2020-01-01')) FROM events GROUP BY year(sold), month(sold) ORDER BY y, m
duckdb: SELECT year(sold) AS y, month(sold) AS m, max(sold - DATE '2020-01-01') FROM events GROUP BY y, m ORDER BY y, m;

-- dates in text
SELECT max(date_format(to_date(logged), 'yyyy/MM/dd')), sum(hour(logged)) FROM events
duckdb: SELECT max(strftime(CAST(logged AS DATE), '%Y/%m/%d')), sum(hour(CAST(logged AS TIMESTAMP))) FROM events;

-- sort by a double, to a DataFrame
SELECT id, price FROM events ORDER BY price DESC, id;

-- sort by a string, to a DataFrame
SELECT id, url FROM events ORDER BY url, id;

-- top 10
SELECT id, code FROM events ORDER BY price DESC, id LIMIT 10;

-- top 10 by a string
SELECT id, url FROM events ORDER BY url DESC LIMIT 10;

-- first 10 rows
SELECT id, city, url FROM events LIMIT 10;

-- every row, to a DataFrame
SELECT id, account, city, code, price, amount, sold FROM events;
