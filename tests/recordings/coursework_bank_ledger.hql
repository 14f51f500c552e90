-- Bank ledger: balances, interest and suspicious transfers
create table txn(acct string, at timestamp, kind char(1), amount decimal(12,2), rate double);
insert into txn values('A-1','2022-03-12 23:30:00','C',1000,0.035),('A-1','2022-03-13 03:30:00','D',250.75,0.035),('A-1','2022-03-13 03:30:00','D',0.1,0.035),('B-2','2022-01-31 12:00:00.123','C',9999999999.99,1e-4),('B-2','2022-02-28 12:00:00','C',12345678901.5,null),('C-3','2022-11-06 01:30:00','d',-5,0);
select acct,at,sum(case kind when 'C' then amount else -amount end) over(partition by acct order by at) balance from txn;
select acct,sum(amount),avg(amount),sum(amount)/count(*),sum(amount*rate),sum(amount)*0.035/365,variance(amount) from txn group by acct;
select amount*pow(1+rate/12,12),cast(amount*pow(1+rate/12,12) as decimal(20,2)),bround(amount,1),round(amount,1),ceil(amount),amount/3,amount*amount*amount*amount,cast(amount as int),cast(amount as float),cast(amount as string) from txn;
select acct,unix_timestamp(at)-lag(unix_timestamp(at)) over(partition by acct order by at),at-min(at) over(partition by acct) from txn;
select acct,add_months(at,1),months_between(at,'2022-01-31'),at+interval '1' month,trunc(at,'MM'),to_utc_timestamp(at,'America/New_York'),floor(at to hour),dayofweek(at) from txn;
select acct from txn where at between '2022-03-12' and '2022-03-13';
select acct from txn where at like '2022-03%' and amount in (0.1,1000) and rate=0.035;
select acct from txn t where exists(select * from txn u where u.acct=t.acct and u.kind='D') and not (amount<1);
create table monthly(acct string,m string,total decimal(6,1),n tinyint);
insert overwrite table monthly select acct,date_format(at,'yyyy-MM'),sum(amount),count(*)*100 from txn group by acct,date_format(at,'yyyy-MM');
select * from monthly;
-- expect: error
alter table monthly change total total decimal(14,3) comment 'wider' after acct;
alter table monthly change total total decimal(14,3) comment 'wider';
alter table monthly change column n n bigint;
select * from monthly;
-- expect: error ParseException
select amount*.035 from txn;
select assert_true(count(*)=6) from txn;
select sum(amount),max(at),count(*),collect_set(acct) from txn where acct='nobody';
