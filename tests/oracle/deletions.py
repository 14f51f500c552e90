"""Of the one-token deletions from valid queries that real Hive rejects, print those that we accept.

    python -m tests.oracle.deletions --seed 0

A typo that works here would fail on a cluster. Both engines compile each query with EXPLAIN, and run none.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator
from random import Random

from hive_kernel import UnsupportedError
from tests.hardening.fuzzing import REACHES_OUT, RECORDINGS, statements_of
from tests.hardening.mutation import TOKEN, without_token
from tests.oracle.replay import Engine, Execute, product, reference, session_of

_QUERY = re.compile(r"(?is)(?:select|with|from)\b(?!.*\binsert\b)")
_DEFINITION = re.compile(r"(?i)create|alter|drop|use|set|reset")


def verdicts(statements: list[str], random: Random, each: int, hive: Engine) -> Iterator[tuple[str, bool]]:
    """Each deletion that Hive rejects, with whether we accept it."""
    with session_of(hive) as theirs, session_of(product) as ours:
        for statement in statements:
            if REACHES_OUT.search(statement.replace("!=", "<>")):
                continue
            if _DEFINITION.match(statement):
                theirs(statement)
                ours(statement)
            elif _QUERY.match(statement) and _compiles(ours, statement) and _compiles(theirs, statement):
                tokens = list(TOKEN.finditer(statement))
                for token in random.sample(tokens, min(each, len(tokens))):
                    if not _compiles(theirs, query := without_token(statement, token)):
                        yield query, _compiles(ours, query)


def _compiles(execute: Execute, query: str) -> bool:
    try:
        return execute(f"EXPLAIN {query}").error is None
    except UnsupportedError:
        return False


def main(hive: Engine = reference) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="*", help="which recordings")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=3, help="deletions from each query")
    options = parser.parse_args()
    rejected = accepted = 0
    for recording in sorted(RECORDINGS.glob(f"{options.pattern}.json")):
        random = Random(f"{options.seed} {recording.stem}")
        for query, is_accepted in verdicts(statements_of(recording), random, options.each, hive):
            rejected, accepted = rejected + 1, accepted + is_accepted
            if is_accepted:
                print(f"{recording.stem}: {query}", flush=True)
    print(f"We accept {accepted} of the {rejected:,} that Hive rejects: {accepted / rejected:.2%}")
    return accepted / rejected >= 0.01


if __name__ == "__main__":
    sys.exit(main())
