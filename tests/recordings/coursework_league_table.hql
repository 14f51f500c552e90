-- 球赛积分榜和行列转换
-- expect: error
CREATE TABLE `比赛`(id int);
CREATE TABLE game(`轮次` int,`主队` string,`客队` string,`比分` string);
insert into game values(1,'国安','申花','2:1'),(1,'泰山','海港','0:0'),(2,'申花','泰山','10:3'),(2,'海港','国安','1：1'),(3,'国安','泰山','延期');
desc game;
create view r as select `轮次` rd,t.* from game lateral view inline(array(named_struct('team',`主队`,'gf',int(split(`比分`,'[:：]')[0]),'ga',int(split(`比分`,'[:：]')[1])),named_struct('team',`客队`,'gf',int(split(`比分`,'[:：]')[1]),'ga',int(split(`比分`,'[:：]')[0])))) t;
select team `球队`,count(gf) `场次`,sum(case sign(gf-ga) when 1.0 then 3 when 0.0 then 1 else 0 end) `积分` from r group by team;
-- expect: ordered
select rank() over(order by sum(if(gf>ga,3,if(gf=ga,1,0))) desc,sum(gf-ga) desc) `名次`,team,sum(gf)-sum(ga) `净胜球` from r group by team order by `名次`;
select team,concat_ws('',collect_list(res)) from (select team,rd,case when gf>ga then '胜' when gf<ga then '负' when gf=ga then '平' end res from r distribute by team sort by team,rd) t group by team;
select team,m[1] r1,m[2] r2 from (select team,map(rd,gf) m from r) t where team='国安';
select a.team,b.team from (select distinct team from r) a join (select distinct team from r) b where a.team<b.team;
select g.`主队`,n,s from game g lateral view posexplode(array(`主队`,`客队`)) a as i,n lateral view posexplode(split(`比分`,':')) b as j,s where i=j;
-- expect: error [Error 10004]
select '合计' team,sum(gf) goals union all select team,sum(gf) from r group by team;
select '合计' team,sum(gf) goals from r union all select team,avg(gf) from r group by team;
-- expect: error
select team from r union all select team,gf from r;
-- expect: error ParseException
select * from game pivot(count(*) for `主队` in ('国安'));
-- expect: error [Error 10011]
select group_concat(team) from r;
select team,last_value(gf) over(partition by team order by rd),last_value(gf) over(partition by team order by rd rows between current row and unbounded following),sum(gf) over(partition by team order by rd rows between 1 following and 2 following) from r;
