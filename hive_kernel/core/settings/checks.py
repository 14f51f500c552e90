"""What SET refuses, and what it accepts with a remark."""

from __future__ import annotations

import re

from hive_kernel.core.errors import HiveError, did_you_mean
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import Settings, named_zone
from hive_kernel.core.settings.catalog import ALWAYS_ON, HONOURED, OWN_SETTINGS, ZONE, Catalog, catalog
from hive_kernel.core.versions import Version, in_words

_BITS = {"INT": 32, "LONG": 64}
_WHOLE = re.compile(r"[+-]?\d{1,19}", re.ASCII)
_FLOAT = re.compile(r"[+-]?(?:NaN|Infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?[fFdD]?)", re.ASCII)
STRICT_MODES = ("hive.exec.dynamic.partition.mode", "hive.mapred.mode")
_TABLE_PROPERTIES = (
    "orc.force.positional.evolution",
    "parquet.column.index.access",
    "skip.header.line.count",
    "skip.footer.line.count",
    "serialization.null.format",
    "serialization.encoding",
)
_FIXED_LISTS = ("hive.conf.restricted.list", "hive.conf.internal.variable.list")
_CLUSTER_PREFIXES = ("mapreduce.", "mapred.", "tez.", "spark.", "yarn.", "dfs.", "fs.", "io.", "hadoop.")
_FORMAT_PREFIXES = ("orc.", "parquet.", "avro.", "textinputformat.", "serialization.", "skip.")


def check_assignment(name: str, value: str, known: Catalog) -> None:
    """Raise what Hive raises for `SET name=value`."""
    if name.startswith(("hive.", "hive_kernel.")) and not is_known(name, known):
        raise HiveError(f"hive configuration {name} does not exists.", hint=spelling_hint(name, known))
    if any(name in (listing, *known.defaults[listing].split(",")) for listing in _FIXED_LISTS):
        raise HiveError(
            f"Cannot modify {name} at runtime. It is in the list of parameters that can't be modified at runtime"
        )
    type_ = known.types.get(name, "STRING")
    if not _fits(value, type_):
        hint = "A value takes no quotes." if value[:1] in ("'", '"') else None
        raise HiveError(f"'SET {name}={value}' FAILED because {name} expects {type_} type value.", hint=hint)
    if (choices := known.choices.get(name)) and value.lower() not in map(str.lower, choices):
        message = f"Invalid value.. expects one of [{', '.join(choices)}]."
        raise HiveError(f"'SET {name}={value}' FAILED in validation : {message}")
    if name == ZONE and value.upper() != "LOCAL":
        named_zone(value)


def is_known(name: str, known: Catalog) -> bool:
    return name in known.tolerated or _has(name, known)


def spelling_hint(name: str, known: Catalog) -> str | None:
    if not _has(name, known) and (others := [version for version in Version if _has(name, catalog(version))]):
        return f"It is a setting of Hive {in_words(others)}."
    return did_you_mean(name, {*known.types, *known.defaults, *known.renamed})


def mistake_in(name: str, value: str, known: Catalog) -> Notice | None:
    """What is probably wrong with an assignment that Hive accepts."""
    if name in STRICT_MODES and value.lower() not in ("strict", "nonstrict"):
        meant = "nonstrict" if value.lower().strip("'\"").startswith(("no", "un")) else "strict"
        text = f"{name} is strict or nonstrict. Hive accepts {value}, and takes it for nonstrict."
        return Notice(text, f"SET {name}={meant};")
    if known.types.get(name) == "BOOLEAN" and value.lower() not in ("true", "false"):
        return Notice(f"{name} is true or false. Hive accepts {value}, and keeps to the default.")
    if name == "hive.execution.engine" and value.lower() == "spark":
        return Notice("Hive on Spark is not built here: EXPLAIN shows the jobs of MapReduce, which give the same rows.")
    if name != name.lower() and not is_known(name, known) and is_known(name.lower(), known):
        return Notice("The names of settings are case-sensitive.", f"SET {name.lower()}={value};")
    return None


def lack_of_effect(name: str, settings: Settings) -> Notice | None:
    """Why a real setting changes nothing here. None for one that does, and for a user's own name."""
    if name in HONOURED or name in OWN_SETTINGS:
        return None
    if name in ALWAYS_ON:
        return Notice(f"{name} is not needed: since version 2, Hive always behaves as if it were true.")
    if name in settings.catalog.tolerated:
        return Notice(f"{name} belongs to another release than Hive {settings.version}, and has no effect here.")
    if name in _TABLE_PROPERTIES:
        return Notice(f"{name} has no effect here as a setting. Give it in a table's TBLPROPERTIES.")
    if is_known(name, settings.catalog) or name.startswith(_CLUSTER_PREFIXES + _FORMAT_PREFIXES):
        return Notice(f"{name} is accepted, but has no effect here.")
    return None


def _has(name: str, known: Catalog) -> bool:
    return any(name in names for names in (known.types, known.defaults, known.renamed, known.renamed.values()))


def _fits(value: str, type_: str) -> bool:
    if bits := _BITS.get(type_):
        return bool(_WHOLE.fullmatch(value)) and -(1 << bits - 1) <= int(value) < 1 << bits - 1
    return type_ != "FLOAT" or bool(_FLOAT.fullmatch(value))
