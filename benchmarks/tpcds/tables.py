"""TPC-DS's files, made on first use, and how each engine is told of them."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

import duckdb

from benchmarks.contenders import DATA


def _files() -> list[Path]:
    """Each in a folder that is named after its table."""
    folder = DATA / "tpcds-1-parquet"
    if not (finished := folder / "finished").exists():
        generator = Path(sys.executable).with_name("tpcgen-cli")
        subprocess.run([generator, "tpcds", "parquet", "--quiet", f"--output-dir={folder}"], check=True)
        for file in list(folder.glob("*.parquet")):
            (folder / file.stem).mkdir(exist_ok=True)
            file.replace(folder / file.stem / file.name)
        finished.touch()
    return sorted(file for file in folder.glob("*/*.parquet") if file.stem != "dbgen_version")


def _columns(file: Path) -> str:
    stored = duckdb.read_parquet(str(file))
    types = (str(type_).replace("VARCHAR", "STRING") for type_ in stored.types)
    return ", ".join(f"{name} {type_}" for name, type_ in zip(stored.columns, types, strict=True))


def for_hive() -> list[str]:
    return [
        f"CREATE EXTERNAL TABLE {file.stem} ({_columns(file)}) STORED AS PARQUET LOCATION '{file.parent.as_uri()}'"
        for file in _files()
    ]


def for_duckdb() -> list[str]:
    views = [f"CREATE VIEW {file.stem} AS FROM read_parquet('{file}')" for file in _files()]
    return [
        "SET default_null_order = 'nulls_last_on_asc_first_on_desc'",  # As in Hive 4.
        "CREATE MACRO hive_concat(a, b) AS a || b, (a, b, c) AS a || b || c",
        *views,
    ]
