"""Record each form of real Hive's plan for every query of some scripts, for `test_real_plans.py`.

python -m tests.remote.record_plans --hive 4 --data SUITES/data SUITES/{course,modern}/*.hql

A script that is in the recording already is left as it is. Delete the recording to start again.
"""

import argparse
import json
import lzma
import re
import tempfile
from functools import cache
from pathlib import Path

from tests.oracle.reference_hive import ReferenceHive, add_hive_option, split_statements

RECORDINGS = Path(__file__).with_name("plans")
ENGINES = {"2.3": ["mr"], "3.1": ["tez", "mr"], "4": ["tez"]}  # Jobs run on the last.
EXPLAIN = re.compile(r"(?i)^explain\s+((extended|formatted|analyze|cbo|dependency)\s+)?")
QUERY = re.compile(r"(?is)\(|select|with|from|values")
WRITE = re.compile(r"(?is)(from\b.*\b)?insert\b|update|delete|merge")
DEFINITION_BY_QUERY = re.compile(r"(?is)create\s+(\w+\s+)?(table|materialized view)\b.*\bas\s+(select|with)\b")


def _path(hive):
    return RECORDINGS / f"{hive}.jsonl.xz"


@cache
def recorded(hive):
    with lzma.open(_path(hive), "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def save(hive, plans):
    with lzma.open(_path(hive), "wt", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(plan, ensure_ascii=False)}\n" for plan in plans)


def forms_of(hive, query, engine):
    """Nothing, for a query that Hive refuses."""
    forms = {}
    hive.sql(f"SET hive.execution.engine={engine}")
    for form in ("json", "long", "short") if engine == "tez" else ("json", "long"):
        hive.sql(f"SET hive.explain.user={'true' if form == 'short' else 'false'}")
        answer = hive.sql(f"EXPLAIN {'FORMATTED ' if form == 'json' else ''}{query}")
        if answer.error:
            return {}
        forms[form] = "\n".join(answer.rows)
    return forms


def without_local_paths(text, places):
    for path, name in places.items():
        text = text.replace(path, name)
    return text


def plans_of(hive, script, engines, data):
    """Queries are only explained. So are writes, except in the scripts about plans, whose tables' sizes matter."""
    hive.reset()
    with tempfile.TemporaryDirectory() as scratch:
        for written in split_statements(script.read_text()):
            statement = written.replace("${hivevar:data}", str(data)).replace("${hivevar:scratch}", scratch)
            query = EXPLAIN.sub("", statement)
            is_write, is_query = WRITE.match(query), QUERY.match(query)
            for engine in engines if is_write or is_query or DEFINITION_BY_QUERY.match(query) else ():
                if forms := forms_of(hive, query, engine):
                    places = {str(hive.home): "", scratch: "/scratch", str(data): "/data"}
                    forms = {form: without_local_paths(text, places) for form, text in forms.items()}
                    yield {"script": script.stem, "sql": EXPLAIN.sub("", written), "engine": engine, "forms": forms}
            if query == statement and (script.stem.startswith("plan_") if is_write else not is_query):
                hive.sql(statement)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scripts", nargs="+", type=Path)
    parser.add_argument("--data", type=Path, required=True, help="what the scripts call ${hivevar:data}")
    add_hive_option(parser)
    options = parser.parse_args()
    plans = list(recorded(options.hive)) if _path(options.hive).exists() else []
    done = {plan["script"] for plan in plans}
    with ReferenceHive(hive=options.hive) as hive:
        for script in [*options.scripts, *RECORDINGS.glob("*.hql")]:
            if script.stem not in done:
                plans += plans_of(hive, script, ENGINES[options.hive], options.data.resolve())
                save(options.hive, plans)


if __name__ == "__main__":
    main()
