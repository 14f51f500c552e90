-- SET, RESET and substitution.
SET hive.map.aggr=maybe;
SET hive.map.aggr;
-- expect: error
SET hive.exec.reducers.max=1.5;
-- expect: error
SET hive.exec.reducers.max=99999999999;
-- expect: error
SET hive.exec.reducers.bytes.per.reducer=1G;
-- expect: error
SET hive.map.aggr.hash.percentmemory=half;
-- expect: error
SET hive.execution.engine=flink;
-- expect: error
SET hive.conf.restricted.list=none;
SET hive.exec.dynamic.partition.mode=nostrict;
SET hive.enforce.bucketing=true;
SET hive.mapred.mode;
SET mapreduce.job.reduces=4;
SET mapred.reduce.tasks;
SET a=b=c;
SET a;
SET a=;
SET a;
SET hiveconf:q=1;
SET hiveconf:q;
SET w=${q};
SET w;
-- expect: error
SET env:HOME=/;
-- expect: error
SET hivevar:absent;
SET hivevar:n=q;
SELECT '${q}', '${hiveconf:${n}}', '${hiveconf:mapred.reduce.tasks}', '${ n}', '${env:NO_SUCH_VARIABLE}';
SET hivevar:endless=${endless}x;
-- expect: error
SELECT '${endless}';
SET hive.variable.substitute=false;
SELECT '${n}';
RESET;
SELECT '${n}';
SET q;
SET hive.map.aggr;
SET mapreduce.job.reduces;
SET hive.map.aggr=false;
RESET hive.map.aggr;
SET hive.map.aggr;
