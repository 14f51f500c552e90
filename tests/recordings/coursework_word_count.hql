-- WordCount，以及它的几种写法
create table docs(line string);
LOAD DATA LOCAL INPATH '${hivevar:data}/coursework/words.txt' OVERWRITE INTO TABLE docs;
CREATE TABLE word_counts AS SELECT word, count(1) AS count FROM (SELECT explode(split(line, '\\s')) AS word FROM docs) w GROUP BY word ORDER BY word;
select * from word_counts;
-- expect: ordered
select word,count from word_counts where count>1 order by count desc,word;
SELECT word, count(1) FROM (SELECT explode(split(line, '\s')) AS word FROM docs) w GROUP BY word;
-- expect: ordered
select lower(w) word,count(*) c from docs lateral view explode(split(regexp_replace(line,'[\\p{Punct}]',''),' +')) t as w where length(trim(w))>0 group by lower(w) order by c desc,word limit 5;
select explode(split(line,' ')) word from docs;
select explode(split(line,' ')) from docs limit 3;
select col,count(*) from (select explode(split(line,'\\W+')) from docs) t group by col;
-- expect: error [Error 10081]
select line,explode(split(line,' ')) from docs;
-- expect: error
select explode(split(line,' ')) as w,count(*) from docs;
-- expect: error [Error 10081]
select count(explode(split(line,' '))) from docs;
-- expect: error
select explode(line) from docs;
-- expect: error
select w from docs lateral view explode(split(line,' ')) as w;
-- expect: error
select w from docs lateral view explode(split(line,' ')) t w;
select t.* from docs lateral view explode(split(line,',')) t;
-- expect: error
select w from docs where line<>'' lateral view explode(split(line,' ')) t as w;
-- expect: error
select w from docs, lateral view explode(split(line,' ')) t as w;
-- expect: error [Error 10083]
select w from docs lateral view posexplode(split(line,' ')) t as w;
select sentences(line),size(split(line,' ')),length(line)-length(replace(line,' ','')),split(line,' ')[0],split(line,' ')[size(split(line,' '))-1],reverse(split(reverse(line),' ')[0]) from docs;
select ch,count(*) from docs lateral view explode(split(line,'')) t as ch where ch rlike '[^\\x00-\\xff]' group by ch;
select explode(ngrams(sentences(lower(line)),1,2)) as x from docs;
from (from docs select explode(split(line,' ')) as word) w select word,count(*) n group by word having n>1;
insert overwrite local directory '${hivevar:scratch}/wc' row format delimited fields terminated by '\t' select * from word_counts;
create external table wc_back(w string,n int) row format delimited fields terminated by '\t' location 'file://${hivevar:scratch}/wc';
select sum(n),count(w),max(w) from wc_back;
select transform(line) using 'cat' as (l) from docs;
create table wc2 as select word,count(*) from word_counts group by word;
desc wc2;
select `_c1` from wc2 limit 1;
-- expect: error
select _c1 from wc2;
