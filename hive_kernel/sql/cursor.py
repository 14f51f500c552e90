"""The base of the recursive-descent parser: a position in the tokens, and methods to match and consume them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

from hive_kernel.core.errors import HiveError, ParseError, Span, closest
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import DOT_IN_BACKTICKS, EXACT_SYNTAX, Difference, Version, in_words
from hive_kernel.sql.quoting import RESERVED, RESERVED_IN, quoted_table_name, reserved_words
from hive_kernel.sql.tokens import Kind, Token, tokenize, with_backticks
from hive_kernel.sql.tree import TableName

Item = TypeVar("Item")

MAX_DEPTH = 1000


def with_replacements(text: str, replacements: Mapping[Span, str]) -> str:
    for span in sorted(replacements, reverse=True):
        text = text[: span.start] + replacements[span] + text[span.end :]
    return text


class Cursor:
    """Keywords and symbols are matched by their `key`: `accept("IF", "EXISTS")` consumes both or neither."""

    def __init__(self, text: str, settings: Settings | None = None) -> None:
        if '"' in text and settings and (settings.get("hive.support.quoted.identifiers") or "").lower() == "standard":
            text = with_backticks(text)
        self.text = text
        self.settings = settings  # None for stored text, which any Hive may have written
        self.reserved = reserved_words(settings) if settings else RESERVED
        self.tokens = tokenize(text)
        self.position = 0
        self.token = self.tokens[0]
        self.depth = 0
        self.bare_aliases: list[Span] = []  # aliases without backticks; a view's stored text adds them
        self.implied_parentheses: list[Span] = []  # operands that another Hive would read otherwise
        self._tried: list[str] = []  # the keywords looked for at this token, for "did you mean"

    def has(self, difference: Difference) -> bool:
        """Whether this rule holds. Stored text follows the default Hive, which refuses the least."""
        return self.settings.has(difference) if self.settings else Version.V2 in difference.versions

    def require(self, syntax: Difference, instead: str = "", *, lenient: bool = False) -> None:
        """Refuse the next token, unless the chosen Hive has this syntax. The default Hive takes it too if `lenient`."""
        if self.settings and not self.has(syntax) and (not lenient or self.has(EXACT_SYNTAX)):
            hint = f"{syntax.explanation} {instead}".strip()
            raise self.unexpected(f"the syntax of Hive {self.settings.version}", hint)

    def refuse_if_exact(self, wanted: str, hint: str) -> None:
        """Refuse the next token, which no Hive takes here, unless this is the lenient default Hive."""
        if self.has(EXACT_SYNTAX):
            raise self.unexpected(wanted, hint)

    def peek(self, ahead: int = 1) -> Token:
        try:
            return self.tokens[self.position + ahead]
        except IndexError:
            return self.tokens[-1]

    def advance(self) -> Token:
        token = self.token
        if token.kind is not Kind.END:
            self.position += 1
            self.token = self.tokens[self.position]
            self._tried = []
        return token

    def at(self, key: str, *following: str) -> bool:
        if self.token.key != key:
            self._tried.append(key)
            return False
        return not following or all(self.peek(ahead).key == later for ahead, later in enumerate(following, 1))

    def accept(self, key: str, *following: str) -> bool:
        if self.token.key != key:  # The test of `at`, inlined because most attempts end here.
            self._tried.append(key)
            return False
        if following and not self.at(key, *following):
            return False
        for _ in following:
            self.advance()
        self.advance()
        return True

    def accept_any(self, *keys: str) -> str | None:
        """Consume and return the next token's key, if it is one of these."""
        if self.token.key in keys:
            return self.advance().key
        self._tried.extend(keys)
        return None

    def expect(self, *keys: str) -> None:
        for key in keys:
            if not self.accept(key):
                self.expect_any(key)

    def expect_any(self, *keys: str) -> str:
        if (key := self.accept_any(*keys)) is None:
            raise self.unexpected(" or ".join(key if key.isalpha() else f"'{key}'" for key in keys))
        return key

    @property
    def at_end(self) -> bool:
        return self.token.kind is Kind.END

    @property
    def at_name(self) -> bool:
        token = self.token
        if token.kind is Kind.WORD:
            return token.key not in self.reserved and token.key[0] != "_"
        return token.kind is Kind.QUOTED_NAME

    def alias(self) -> str:
        if self.token.kind is Kind.WORD:
            self.bare_aliases.append(self.token.span)
        return self.name()

    def name(self, *, keep_case: bool = False) -> str:
        if not self.at_name:
            raise self.unexpected("a name", self._quoting_hint())
        text = self.advance().text
        return text if keep_case else text.lower()

    def table_name(self) -> TableName:
        start = self.token.start
        first = self.name()
        database, name = (first, self.name()) if self.accept(".") else (None, first)
        if name.count(".") > 1:
            raise HiveError(f"Invalid table name {name}", code=10255, span=self.span_from(start))
        if database is None and "." in name:  # `database.table`, in one pair of backticks
            if not self.has(DOT_IN_BACKTICKS):
                message = f"Table or database name may not contain dot(.) character '{name}'"
                hint = f"Write {quoted_table_name(name)}. {DOT_IN_BACKTICKS.explanation}"
                raise HiveError(message, span=self.span_from(start), hint=hint)
            database, name = name.split(".")
        return TableName(database, name, self.span_from(start))

    def string(self) -> str:
        if self.token.kind is not Kind.STRING:
            raise self.unexpected("a quoted string")
        return self.advance().text

    def integer(self) -> int:
        if self.token.kind is not Kind.NUMBER or not self.token.text.isdigit() or len(self.token.text) > 18:
            raise self.unexpected("a whole number")
        return int(self.advance().text)

    def separated(self, item: Callable[[], Item]) -> tuple[Item, ...]:
        """One or more items with commas between."""
        items = [item()]
        while self.accept(","):
            if self.at_end or self.token.key in ("FROM", ")"):
                span = self.tokens[self.position - 1].span
                raise self.unexpected("another item", "Remove the comma after the last item.", span)
            items.append(item())
        return tuple(items)

    def parenthesized(self, item: Callable[[], Item]) -> tuple[Item, ...]:
        """One or more items with commas between, in parentheses."""
        self.expect("(")
        items = self.separated(item)
        self.expect(")")
        return items

    def finished(self, parsed: Item) -> Item:
        """Return `parsed`, or raise if any token is left."""
        if not self.at_end:
            raise self.unexpected("the end of the statement")
        return parsed

    def deepen(self) -> None:
        """Count one more level of nesting. The caller restores `depth`."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.too_deep()

    def too_deep(self) -> ParseError:
        return ParseError(f"the statement nests more than {MAX_DEPTH} levels deep", span=self.token.span)

    def span_from(self, start: int) -> Span:
        """From `start` to the end of the last token consumed."""
        return Span(start, self.tokens[self.position - 1].end)

    def implied_brackets(self) -> dict[Span, str]:
        """What to insert, and where, so that stored text means the same to every Hive."""
        brackets: dict[Span, str] = {}
        for span in self.implied_parentheses:
            for place, bracket in (Span(span.start, span.start), "("), (Span(span.end, span.end), ")"):
                brackets[place] = brackets.get(place, "") + bracket
        return brackets

    def portable_text(self, span: Span) -> str:
        """The text of an expression just parsed, with its implied brackets."""
        inside = {place: bracket for place, bracket in self.implied_brackets().items() if place.start >= span.start}
        return with_replacements(self.text[: span.end], inside)[span.start :]

    def unexpected(self, wanted: str, hint: str | None = None, span: Span | None = None) -> ParseError:
        near = self.token.text if self.at_end else self.text[self.token.start : self.token.end][:40]
        message = f"cannot recognize input near '{near}': expected {wanted}"
        return ParseError(message, span=span or self.token.span, hint=hint or self._typo_hint())

    def _quoting_hint(self) -> str | None:
        word = self.token.text
        if self.token.kind is Kind.SIZE:
            reason = "is a size in bytes"
        elif self.token.kind is Kind.WORD and not self.at_name:
            reason = "starts with an underscore" if word[0] == "_" else "is a reserved word"
            if word[0] != "_" and self.token.key not in RESERVED:
                reason += f" in Hive {in_words(each for each in Version if self.token.key in RESERVED_IN[each])}"
        else:
            return None
        return f"{word} {reason}; as a name it needs backticks: `{word}`."

    def _typo_hint(self) -> str | None:
        if self.token.key in ("SELECT", "CREATE", "DROP", "LOAD", "SHOW", "DESCRIBE", "ALTER", "USE"):
            return "If a new statement starts here, end the one before it with a semicolon."
        if self.token.key in self.reserved - RESERVED:  # Meant as an alias, most likely.
            return self._quoting_hint()
        keywords = {key.lower() for key in self._tried if key.isalpha()}
        # A misspelled keyword is often parsed as an alias, so the error comes one token late.
        for token in self.tokens[max(self.position - 1, 0) : self.position + 1][::-1]:
            unknown = token.kind is Kind.WORD and token.key not in self.reserved and len(token.text) > 2
            if unknown and (matches := closest(token.text, keywords - {token.text.lower()})):
                return f"Did you mean {matches[0]} in place of {token.text}?"
        return None
