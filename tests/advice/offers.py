"""Finds the HiveQL that the source offers inside sentences. A hint needs no mark to be found, so none can hide."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import hive_kernel
import hive_magics

PACKAGES = [Path(package.__file__).parent for package in (hive_kernel, hive_magics)]
# These describe and offer nothing: how Hives differ, Java's signatures, and why a plan has a stage.
DESCRIPTIONS = "core/versions.py", "reflection/methods.py", "planner/stages/", "classroom/lessons/"
# Sentences that look like an offer, and only say what some HiveQL does.
MENTIONS = (
    "and not with EXPLAIN",
    "set the variable ${NAME}",
    "cannot be written:",
    "Cannot replace a view with",
    "The arguments for IN should be",
    "converts only between text and",
    "LOAD DATA does not hash",
    "takes CAST(...) IS NOT NULL for true",
    "The order in PARTITION (...) does not count",
    "count(*) counts",
    "Spread count(DISTINCT)",
    "may not contain dot(.)",
    "running a program with TRANSFORM",
)

VALUE = "\0"  # stands for a replacement field of an f-string
_PROSE = re.compile(r"(^|[.:;] )[A-Z][a-z]+:? |\b[a-z]+ [a-z]+ [a-z]+\b| [a-z]+ [a-z]+\.$")
_KEYWORDS = r"(?!NULL\b|UTF\b|JSON\b|CSV\b|UDAF\b|URL\b)[A-Z]{2,}(?: [A-Z]{2,})*\b"
_VERB = r"(?:SET|RESET|SHOW|DESCRIBE|USE|ALTER|DROP|CREATE|ADD|DELETE|INSERT|LOAD|MSCK|IMPORT|ANALYZE|SELECT)\b"
_IMPERATIVE = r"(?:(?:^|[.:;,] | or | and |[Ff]irst )(?i:write|run|use|try|add)(?: just| a)?|as in|you mean)"
_OFFER = re.compile(
    "|".join(
        [
            r"\b(?:CAST|[a-z_][a-z_0-9]+)\((?!s\)|\)[ .])",  # a call
            rf"(?={_VERB}){_KEYWORDS}(?=(?: \S+){{0,3}};| {VALUE}| name\b| \S+=| \.\.\.)",  # a statement
            rf"\b{_KEYWORDS}(?= \(| '| \.\.\.)",  # a clause, with its arguments
            r"\bdfs -\w+|\$\{(?:py:)?",
            rf"(?:{_IMPERATIVE}|\bwith|\bit is) (?P<keywords>{_KEYWORDS})",
            rf"(?:{_IMPERATIVE} |(?:written|run):\s+)(?P<value>{VALUE})(?=[.,;?]|$| for )",
        ]
    )
)


class Offer(NamedTuple):
    """A piece of HiveQL in a sentence: its fixed words, or else the number of the field that holds it."""

    place: str
    sentence: str
    code: str | int

    def made_in(self, message):
        """The code, if `message` has this sentence."""
        if max(self.sentence.split(VALUE), key=len) not in message:
            return None
        pattern = "(.*?)".join(map(re.escape, self.sentence.split(VALUE))) + "$" * self.sentence.endswith(VALUE)
        found = re.search(pattern, message, re.DOTALL)
        return found and (found[self.code] if isinstance(self.code, int) else self.code)

    def __str__(self):
        code = f"field {self.code}" if isinstance(self.code, int) else self.code
        return f"{self.place}: [{code}] of {self.sentence.replace(VALUE, '{}')!r}"


def offers_in(source, name=""):
    for line, sentence in _strings(ast.parse(source)):
        if not _PROSE.search(sentence) or any(words in sentence for words in MENTIONS):
            continue
        for found in _OFFER.finditer(sentence):
            field = found["value"] and sentence.count(VALUE, 0, found.end())
            yield Offer(f"{name}:{line}", sentence, field or found["keywords"] or found[0])


@cache
def sources():
    return {path: path.read_text(encoding="utf-8") for root in PACKAGES for path in sorted(root.rglob("*.py"))}


@cache
def all_offers():
    return [
        offer
        for path, source in sources().items()
        if not any(part in path.as_posix() for part in DESCRIPTIONS)
        for offer in offers_in(source, "/".join(path.parts[-3:]))
    ]


def _strings(node):
    """The line and text of each string, but for documentation and for an error's headline, which is Hive's."""
    children = []
    match node:
        case ast.Expr(value=ast.Constant()):
            pass
        case ast.Constant(value=str(text)):
            yield node.lineno, text
        case ast.JoinedStr(values=parts):
            yield node.lineno, "".join(part.value if isinstance(part, ast.Constant) else VALUE for part in parts)
            children = [part for part in parts if not isinstance(part, ast.Constant)]
        case ast.Call(func=ast.Name(id=name)) if name.endswith("Error"):
            children = [*node.args[1:], *node.keywords]
        case ast.FunctionDef():
            children = [node.args, *node.body]
        case _:
            children = ast.iter_child_nodes(node)
    for child in children:
        yield from _strings(child)
