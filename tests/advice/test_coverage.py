"""Fails when the source gains a fix, or HiveQL in a sentence, that no test of this folder takes and runs."""

import ast
from pathlib import Path

import pytest

import hive_kernel
from hive_kernel.core.notices import Notice
from tests.advice.offers import all_offers, offers_in, sources

PACKAGE = Path(hive_kernel.__file__).parent


def parameters_of(function):
    return [each.arg for each in function.args.args + function.args.kwonlyargs if each.arg != "self"]


def takers_of_a_fix(trees):
    """Where the fix stands among the arguments: of each kind of notice, and each function with a parameter `fix`."""
    positions = {kind.__name__: 1 for kind in (Notice, *Notice.__subclasses__())}
    for path, tree in trees.items():
        for node in filter(takes_a_fix, ast.walk(tree)):
            positions[scoped(node.name, path)] = parameters_of(node).index("fix")
    return positions


def takes_a_fix(node):
    parameters = node.args.args + node.args.kwonlyargs if isinstance(node, ast.FunctionDef) else []
    return any(ast.unparse(each).startswith("fix: str") for each in parameters)


def scoped(name, path):
    return (path, name) if name.startswith("_") else name


def calls_that_offer_a_fix():
    """The file and the lines of each call that gives a fix, and does not just pass one on."""
    trees = {path: ast.parse(source) for path, source in sources().items() if PACKAGE in path.parents}
    positions = takers_of_a_fix(trees)
    for path, tree in trees.items():
        wrapped = {node for function in filter(takes_a_fix, ast.walk(tree)) for node in ast.walk(function)}
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            name = getattr(call.func, "attr", getattr(call.func, "id", ""))
            copies_a_notice = name == "replace" and ast.unparse(call).startswith("replace(notice,")
            if (at := 1 if copies_a_notice else positions.get(scoped(name, path))) is None:
                continue
            for fix in [*call.args[at : at + 1], *(each.value for each in call.keywords if each.arg == "fix")]:
                text = ast.unparse(fix)
                if text != "None" and not text.endswith(".fix") and not (text == "fix" and call in wrapped):
                    yield path, range(call.lineno, call.end_lineno + 1)


def test_every_fix_that_a_notice_offers_is_applied(applied_fixes):
    calls = list(calls_that_offer_a_fix())
    assert calls
    untested = [
        f"{path.relative_to(PACKAGE)}:{lines.start}"
        for path, lines in calls
        if not any((str(path), line) in applied_fixes for line in lines)
    ]
    assert not untested, "No test runs the fix that is offered at:\n" + "\n".join(untested)


def test_all_code_that_a_sentence_offers_is_applied(applied_fixes):
    untested = [str(offer) for offer in all_offers() if offer not in applied_fixes]
    assert not untested, "No test gets this message and then runs its code:\n" + "\n".join(untested)


@pytest.mark.parametrize(
    ("source", "codes"),
    [
        ('hint = "Write nvl(x, 0), or use STRING."', ["nvl(", "STRING"]),
        ('notify(f"SHOW PARTITIONS {name}; lists those that there are.")', ["SHOW PARTITIONS"]),
        ('HINTS = {"a": "For a plain join, SET a.b=false;"}', ["SET"]),
        ('raise HiveError("No", hint=f"It is not {this}. Try {that}.")', [2]),
        ('text = "Fill it with INSERT, or free it by dfs -rm."', ["INSERT", "dfs -rm"]),
        ('text = "WHERE runs before grouping."', []),
    ],
)
def test_code_is_found_wherever_a_sentence_has_it(source, codes):
    assert [offer.code for offer in offers_in(source)] == codes
