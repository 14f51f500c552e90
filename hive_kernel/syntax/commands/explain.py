"""EXPLAIN."""

from __future__ import annotations

from dataclasses import dataclass

from hive_kernel.errors import UnsupportedError
from hive_kernel.syntax.queries import Parser
from hive_kernel.syntax.statements import parse_tokenized_statement, statement
from hive_kernel.syntax.tree import Statement

_OPTIONS = ("EXTENDED", "FORMATTED", "DEPENDENCY", "ANALYZE")
_CLUSTER_OPTIONS = ("LOGICAL", "AUTHORIZATION", "VECTORIZATION", "REWRITE", "CBO", "AST", "LOCKS")


@dataclass(frozen=True)
class Explain(Statement):
    statement: Statement
    text: str  # of the statement explained
    options: frozenset[str]  # in capitals


@statement("EXPLAIN")
def parse_explain(parser: Parser) -> Explain:
    parser.expect("EXPLAIN")
    options = set()
    while not parser.at("ANALYZE", "TABLE") and (option := parser.accept_any(*_OPTIONS)):
        options.add(option)
    if parser.token.key in _CLUSTER_OPTIONS:
        hint = f"EXPLAIN takes {', '.join(_OPTIONS)}."
        raise UnsupportedError(f"EXPLAIN {parser.token.key} is not supported", span=parser.token.span, hint=hint)
    if parser.at("EXPLAIN"):
        raise parser.unexpected("a statement to explain")
    text = parser.text[parser.token.start :]
    return Explain(parse_tokenized_statement(parser), text, frozenset(options))
