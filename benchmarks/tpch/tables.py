"""TPC-H's files, made on first use, and how each engine is told of them."""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.contenders import DATA

_MONEY = "DECIMAL(15,2)"
COLUMNS = {
    "region": "r_regionkey BIGINT, r_name STRING, r_comment STRING",
    "nation": "n_nationkey BIGINT, n_name STRING, n_regionkey BIGINT, n_comment STRING",
    "supplier": "s_suppkey BIGINT, s_name STRING, s_address STRING, s_nationkey BIGINT, s_phone STRING, "
    f"s_acctbal {_MONEY}, s_comment STRING",
    "customer": "c_custkey BIGINT, c_name STRING, c_address STRING, c_nationkey BIGINT, c_phone STRING, "
    f"c_acctbal {_MONEY}, c_mktsegment STRING, c_comment STRING",
    "part": "p_partkey BIGINT, p_name STRING, p_mfgr STRING, p_brand STRING, p_type STRING, p_size INT, "
    f"p_container STRING, p_retailprice {_MONEY}, p_comment STRING",
    "partsupp": f"ps_partkey BIGINT, ps_suppkey BIGINT, ps_availqty INT, ps_supplycost {_MONEY}, ps_comment STRING",
    "orders": f"o_orderkey BIGINT, o_custkey BIGINT, o_orderstatus STRING, o_totalprice {_MONEY}, "
    "o_orderdate DATE, o_orderpriority STRING, o_clerk STRING, o_shippriority INT, o_comment STRING",
    "lineitem": "l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT, "
    f"l_quantity {_MONEY}, l_extendedprice {_MONEY}, l_discount {_MONEY}, l_tax {_MONEY}, "
    "l_returnflag STRING, l_linestatus STRING, l_shipdate DATE, l_commitdate DATE, l_receiptdate DATE, "
    "l_shipinstruct STRING, l_shipmode STRING, l_comment STRING",
}


def queries() -> list[str]:
    script = re.sub("--.*", "", Path(__file__).with_name("queries.hql").read_text())
    return [query.strip() for query in script.split(";") if query.strip()]


class Tables:
    """`kind` is parquet, or tbl for text with bars between the values."""

    def __init__(self, kind: str, scale: int = 1, names: Sequence[str] = tuple(COLUMNS)) -> None:
        self._kind = kind
        self._files = {name: DATA / f"tpch-{scale}-{kind}" / name / f"{name}.{kind}" for name in names}
        for name, file in self._files.items():
            if not file.exists():
                options = [f"--scale-factor={scale}", f"--tables={name}", f"--output-dir={file.parent}"]
                subprocess.run([Path(sys.executable).with_name("tpchgen-cli"), kind, "--quiet", *options], check=True)

    def for_hive(self) -> list[str]:
        storage = "STORED AS PARQUET" if self._kind == "parquet" else "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'"
        return [
            f"CREATE EXTERNAL TABLE {name} ({COLUMNS[name]}) {storage} LOCATION '{file.parent.as_uri()}'"
            for name, file in self._files.items()
        ]

    def for_duckdb(self, holder: str = "VIEW") -> list[str]:
        return [f"CREATE {holder} {name} AS SELECT * FROM {source}" for name, source in self._duckdb_sources()]

    def for_spark(self) -> list[str]:
        return [
            f"CREATE TEMPORARY VIEW {name} USING parquet OPTIONS (path '{file}')" for name, file in self._files.items()
        ]

    def _duckdb_sources(self) -> Iterator[tuple[str, str]]:
        for name, file in self._files.items():
            types = ", ".join("{}: '{}'".format(*column.split()) for column in COLUMNS[name].split(", "))
            options = f"delim='|', quote='', header=false, auto_detect=false, columns={{{types}}}"
            text = f"read_csv('{file}', {options})"
            yield name, f"read_parquet('{file}')" if self._kind == "parquet" else text
