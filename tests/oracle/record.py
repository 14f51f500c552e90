"""Record what real Hive answers to each script NAME.hql, as NAME.json beside it.

    python -m tests.oracle.record tests/recordings/NAME.hql [--hive 4]

A recording names the Hive that made it, unless that is 2.3, and is replayed as that one.
A comment line before a statement says how its answer is held:
    -- expect: ordered       these rows in this order (the default is any order)
    -- expect: count         this many rows
    -- expect: ok            it succeeds
    -- expect: error TEXT    it fails with Hive's class and code, and with TEXT in the message
EXPLAIN is held to its shape. Scripts name files as ${hivevar:data}/... and ${hivevar:scratch}/...
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from pathlib import Path

from tests.oracle.reference_hive import Answer, add_hive_option, split_statements
from tests.oracle.refusals import refusal_of
from tests.oracle.replay import Step, difference, plan_shape, reference, session_of

DIRECTIVE = re.compile(r"^\s*--\s*expect:\s*(.*)$", re.MULTILINE)


def record(sql: str, directive: str, answer: Answer) -> Step:
    expect, _, text = directive.partition(" ")
    if not expect:
        has_result = answer.schema or answer.rows
        expect = "plan" if sql.lower().startswith("explain") else "unordered" if has_result else "ok"
    step: Step = {"sql": sql, "expect": expect}
    if expect == "error":
        step["contains"] = text.strip()
        step |= refusal_of(answer.error or "")
    elif expect == "plan":
        step["shape"] = plan_shape(answer.rows)
    elif expect == "count":
        step["count"] = len(answer.rows)
    elif expect != "ok":
        step["rows"] = answer.rows
        if answer.schema and not re.match(r"(?i)desc|show", sql):
            step["schema"] = answer.schema
    if fault := difference(step, answer):
        raise ValueError(f"{sql}\n    {fault}")
    return step


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scripts", nargs="+", type=Path)
    add_hive_option(parser)
    options = parser.parse_args()
    heading = "" if options.hive == parser.get_default("hive") else f'"hive": "{options.hive}", '
    failed = False
    for script in options.scripts:
        # A directive becomes a quoted prefix, so that splitting keeps it with its statement.
        text = DIRECTIVE.sub(lambda match: f"`@{match[1]}`", script.read_text())
        steps, faults = [], []
        with session_of(reference, options.hive) as execute:
            for statement in split_statements(text):
                directive, sql = re.fullmatch(r"(?s)(?:`@([^`]*)`)?\s*(.*)", statement).groups("")
                try:
                    steps.append(record(sql, directive, execute(sql)))
                except ValueError as fault:
                    faults.append(str(fault))
        if faults:
            failed = True
            print(f"NOT RECORDED {script}", *faults, sep="\n  ")
        else:
            lines = ",\n".join(json.dumps(step, ensure_ascii=False) for step in steps)
            script.with_suffix(".json").write_text(f'{{{heading}"steps": [\n{lines}\n]}}\n')
    return failed


if __name__ == "__main__":
    sys.exit(main())
