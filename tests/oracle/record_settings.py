"""Record the name, default, type and allowed values of every setting that each real Hive knows.

python -m tests.oracle.record_settings
"""

from __future__ import annotations

import json
import os
import re
import subprocess

from hive_kernel.core.settings.catalog import file_of
from hive_kernel.core.versions import Version
from tests.oracle.reference_hive import ReferenceHive
from tests.oracle.releases import RELEASES
from tests.oracle.replay import Execute

HIVE_CLASS = "org.apache.hadoop.hive.conf.HiveConf$ConfVars"
HADOOP_CLASSES = ("org.apache.hadoop.mapreduce.util.ConfigUtil", "org.apache.hadoop.conf.Configuration")
DECLARATION = re.compile(r"// String [A-Z_0-9a-z]+\n.*(?:push|iconst).*\n.*// String ([\w.-]+)\n")
RENAMING = re.compile(r"DeprecationDelta\n.*dup\n.*// String (\S+)\n.*// String (\S+)\n")
# ORC's settings go by the names that they had while it was a part of Hive, too.
ORC_CLASS = "org.apache.orc.OrcConf"
ORC_NAMES = re.compile(r"// String (orc\.\S+)\n.*// String (hive\.\S+)\n")
# A declaration whose constructor takes a string after the description: the setting's earlier name.
EARLIER_NAME = re.compile(r"// String (\S+)\n.*<init>.*(?:Object|Validator);(?:Ljava/lang/String;){2}\)V")
OF_THIS_MACHINE = re.compile(
    r"/tmp|file:|/user/(?!hive)|127\.0\.0\.1|session\.id|query\.(id|string)|^mapreduce\.workflow"
)
# What a cluster has, where the reference has a value of its own or none.
USUAL = {
    "hive.metastore.warehouse.dir": "/user/hive/warehouse",
    "hive.exec.scratchdir": "/tmp/hive",
    "mapreduce.task.io.sort.mb": "100",
    "dfs.blocksize": "134217728",
    "dfs.replication": "3",
}
KEPT_FROM_REFERENCE = re.compile(r"hive\.strict\.checks|hive\.resultset\.use\.unique|hive\.execution\.engine")


def bytecode(version: Version, *classes: str) -> str:
    class_path = os.pathsep.join(RELEASES[version].install().class_path)
    return subprocess.check_output(["javap", "-p", "-c", "-cp", class_path, *classes], text=True)


def old_names(version: Version) -> dict[str, str]:
    """Each with the name that has replaced it."""
    renamed = dict(RENAMING.findall(bytecode(version, *HADOOP_CLASSES)))
    renamed |= {old: new for new, old in ORC_NAMES.findall(bytecode(version, ORC_CLASS))}
    _, *declarations = DECLARATION.split(bytecode(version, HIVE_CLASS))
    renamed = {old: new for old, new in renamed.items() if old not in declarations[::2]}  # still Hive's own
    for name, code in zip(declarations[::2], declarations[1::2], strict=True):
        if earlier := EARLIER_NAME.search(code):
            renamed[earlier[1]] = name
    return renamed


def record(version: Version, execute: Execute) -> dict[str, dict]:
    listed = dict(row.split("=", 1) for row in execute("SET -v").rows if "=" in row)
    portable = {name: value for name, value in listed.items() if not OF_THIS_MACHINE.search(f"{name} {value}")}
    defaults = {name: value for name, value in portable.items() if name.startswith(("mapreduce.", "io."))}
    types, choices = {}, {}
    for name in DECLARATION.findall(bytecode(version, HIVE_CLASS)):
        if not (rows := execute(f"SHOW CONF '{name}'").rows):
            continue
        default, type_, description = (cell.strip() for cell in rows[0].split("\t", 2))
        types[name] = type_
        if name in portable:
            defaults[name] = portable[name] if KEPT_FROM_REFERENCE.match(name) or default == "" else default
        if match := re.match(r"Expects one of \[(.*?)\]", description):
            choices[name] = match[1].split(", ")
    return {"defaults": defaults | USUAL, "types": types, "choices": choices, "renamed": old_names(version)}


def changes(old: dict[str, dict], new: dict[str, dict]) -> dict[str, dict]:
    """What differs in the newer catalog. None stands for a name that has gone."""
    return {
        part: {name: new[part].get(name) for name in {*values, *new[part]} if values.get(name) != new[part].get(name)}
        for part, values in old.items()
    }


def write(catalogs: dict[Version, dict[str, dict]]) -> None:
    for version, catalog in catalogs.items():
        stored = catalog if version is Version.V2 else changes(catalogs[Version.V2], catalog)
        file_of(version).write_text(json.dumps(stored, indent=0, sort_keys=True) + "\n")


def ask(version: Version) -> dict[str, dict]:
    with ReferenceHive(hive=version) as hive:
        return record(version, hive.sql)


if __name__ == "__main__":
    write({version: ask(version) for version in Version})
