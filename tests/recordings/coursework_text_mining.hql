-- Word count, inverted index and tf-idf
create table books(id int, body string);
insert into books values (1,"It was the best of times, it was the worst of times."),(2,'Call me Ishmael. Some years ago -- never mind how long; I don\'t care!'),(3,'  the  end\tof it '),(4,''),(5,NULL);
-- expect: ordered
SELECT word, count(1) AS count FROM (SELECT explode(split(body, '\s')) AS word FROM books) w GROUP BY word ORDER BY word;
create table words as select id,pos,lower(w) word from books lateral view posexplode(split(trim(regexp_replace(body,'[\\p{Punct}&&[^\']]',' ')),'\\s+')) t as pos,w where w<>'';
-- expect: ordered
select word,count(*) c from words group by word having c>1 order by c desc,word limit 5;
create table stop(word string); insert into stop values('the'),('of'),('it');
select count(*) from words w left outer join stop s on (w.word=s.word) where s.word is NULL;
select word,concat_ws(';',sort_array(collect_list(concat(id,':',n)))) from (select word,id,count(*) n from words group by word,id) t group by word having count(*)>1;
select t.id,t.word,round(t.n/sum(t.n) over(partition by t.id)*log(d.total/count(*) over(partition by t.word)),5),log10(n),log2(n),log(2,n) from (select id,word,count(*) n from words where id<>2 group by id,word) t,(select count(*) total from books) d;
select concat(word,' ',nxt) bigram,count(*) from (select word,lead(word) over(partition by id order by pos) nxt from words) t where nxt is not null group by concat(word,' ',nxt) having count(*)>=2;
select sentences(body) from books;
select explode(ngrams(sentences(lower(body)),3,1)) as x from books;
select x.ngram[0],x.estfrequency from (select explode(context_ngrams(sentences(lower(body)),array('it',null),1)) x from books) t;
select ch,count(*) from books lateral view explode(split(body,'')) t as ch where id=3 group by ch;
-- expect: ordered
select length(word) len,repeat('*',cast(count(*) as int)) from words group by length(word) order by len;
select id,length(body)-length(replace(body,' ','')),size(split(body,' ')),find_in_set('of',translate(body,' ',',')),body rlike '\\bit\\b',initcap(body) from books;
select concat_ws('',sort_array(split(word,''))) k,count(distinct word) from words where id=3 group by concat_ws('',sort_array(split(word,'')));
