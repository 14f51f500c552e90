"""Record the name, default, type and allowed values of every setting that real Hive knows.

python -m tests.oracle.record_settings
"""

from __future__ import annotations

import json
import re
import subprocess
from pathlib import Path

from tests.oracle.releases import JARS
from tests.oracle.replay import Execute, reference

CATALOG = Path(__file__).resolve().parents[2] / "hive_kernel" / "settings" / "catalog.json"
HIVE_CLASS = "org.apache.hadoop.hive.conf.HiveConf$ConfVars"
HADOOP_CLASSES = ("org.apache.hadoop.mapreduce.util.ConfigUtil", "org.apache.hadoop.conf.Configuration")
DECLARATION = re.compile(r"// String [A-Z_0-9a-z]+\n.*(?:push|iconst).*\n.*// String ([\w.-]+)\n")
RENAMING = re.compile(r"DeprecationDelta\n.*dup\n.*// String (\S+)\n.*// String (\S+)\n")
# ORC's settings go by the names that they had while it was a part of Hive, too.
ORC_CLASS = "org.apache.orc.OrcConf"
ORC_NAMES = re.compile(r"// String (orc\.\S+)\n.*// String (hive\.\S+)\n")
# A declaration whose constructor takes a string after the description: the setting's earlier name.
EARLIER_NAME = re.compile(r"// String (\S+)\n.*<init>.*(?:Object|Validator);(?:Ljava/lang/String;){2}\)V")
OF_THIS_MACHINE = re.compile(r"/tmp|file:|session\.id|query\.(id|string)|^mapreduce\.workflow")
# What a cluster has, where the reference has a value of its own or none.
USUAL = {
    "hive.metastore.warehouse.dir": "/user/hive/warehouse",
    "hive.exec.scratchdir": "/tmp/hive",
    "mapreduce.task.io.sort.mb": "100",
    "dfs.blocksize": "134217728",
    "dfs.replication": "3",
}
KEPT_FROM_REFERENCE = re.compile(r"hive\.strict\.checks|hive\.resultset\.use\.unique")


def bytecode(*classes: str) -> str:
    return subprocess.check_output(["javap", "-p", "-c", "-cp", f"{JARS}/*", *classes], text=True)


def old_names() -> dict[str, str]:
    """Each with the name that has replaced it."""
    renamed = dict(RENAMING.findall(bytecode(*HADOOP_CLASSES)))
    renamed |= {old: new for new, old in ORC_NAMES.findall(bytecode(ORC_CLASS))}
    _, *declarations = DECLARATION.split(bytecode(HIVE_CLASS))
    renamed = {old: new for old, new in renamed.items() if old not in declarations[::2]}  # still Hive's own
    for name, code in zip(declarations[::2], declarations[1::2], strict=True):
        if earlier := EARLIER_NAME.search(code):
            renamed[earlier[1]] = name
    return renamed


def record(execute: Execute) -> dict[str, dict]:
    listed = dict(row.split("=", 1) for row in execute("SET -v").rows if "=" in row)
    portable = {name: value for name, value in listed.items() if not OF_THIS_MACHINE.search(f"{name} {value}")}
    defaults = {name: value for name, value in portable.items() if name.startswith(("mapreduce.", "io."))}
    types, choices = {}, {}
    for name in DECLARATION.findall(bytecode(HIVE_CLASS)):
        if not (rows := execute(f"SHOW CONF '{name}'").rows):
            continue
        default, type_, description = (cell.strip() for cell in rows[0].split("\t", 2))
        types[name] = type_
        if name in portable:
            defaults[name] = portable[name] if KEPT_FROM_REFERENCE.match(name) or default == "" else default
        if match := re.match(r"Expects one of \[(.*?)\]", description):
            choices[name] = match[1].split(", ")
    return {"defaults": defaults | USUAL, "types": types, "choices": choices, "renamed": old_names()}


def write(catalog: dict[str, dict]) -> None:
    CATALOG.write_text(json.dumps(catalog, indent=0, sort_keys=True) + "\n")


if __name__ == "__main__":
    with reference() as hive:
        write(record(hive))
