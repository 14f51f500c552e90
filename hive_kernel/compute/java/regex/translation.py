"""Translating a Java regular expression for the `regex` library and, where it means the same there, for RE2."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from hive_kernel.compute.java.regex import characters
from hive_kernel.compute.java.regex.characters import LINE_ENDS, NEWLINE, NOT_ASCII, format_class
from hive_kernel.core.errors import ExecutionError, UnsupportedError

_QUOTED = re.compile(r"(?s)\\Q(.*?)(?:\\E|\Z)|\\.")
_CONTROLS = dict(zip("tnrfae", "\t\n\r\f\a\x1b", strict=True))

_MAX_NESTING = 100
_MAX_SIZE = 100_000
_WORD = r"[\p{L}\p{Nd}_]"
_BOUNDARY = f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))"
_OUTSIDE_CRLF = r"(?!(?<=\r)\n)"


@dataclass(frozen=True)
class Fragment:
    """A part of a pattern. The group numbered `n` is named `gn` in both translations."""

    for_regex: str
    for_re2: str | None  # None for look-around and back-references, since RE2 cannot backtrack
    may_be_empty: bool = False
    literal: str | None = None  # the one text that it matches
    members: int | None = None  # the class, where it matches one character of a class
    is_anchored: bool = False  # whether it looks at what surrounds its match
    size: int = 1  # how many parts it has once its counts are written out, as the engines do
    re2_may_differ: int = 0  # the characters on which RE2 may differ from Java


class Translation(NamedTuple):
    whole: Fragment
    group_count: int
    group_numbers: Mapping[str, int]


@lru_cache(256)
def translate(source: str) -> Translation:
    parser = _Parser(source)
    whole = parser.alternatives()
    if parser.peek():
        raise parser.error("Unmatched closing ')'")
    if whole.size > _MAX_SIZE:
        reason = f"has over {_MAX_SIZE:,} parts once its counts are multiplied out"
        raise UnsupportedError(f"The regular expression {source[:200]} {reason}")
    return Translation(whole, parser.group_count, parser.group_numbers)


class _Scanner:
    """A position in a pattern and the flags in effect there. It parses escapes and character classes."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.text = _QUOTED.sub(_unquoted, source)
        self.position = 0
        self.flags: frozenset[str] = frozenset()

    def error(self, reason: str) -> ExecutionError:
        return ExecutionError(
            f"PatternSyntaxException: {reason} in the regular expression {self.source[:200]}",
            hint=r"To match one of . | * + ? ( ) [ { ^ $ itself, put two backslashes before it: '\\('.",
        )

    def peek(self) -> str:
        """The next character that counts, or nothing at the end."""
        if "x" in self.flags:
            self.take(r"(?:[ \t-\r]|#.*)+")
        return self.text[self.position : self.position + 1]

    def advance(self) -> str:
        character = self.text[self.position : self.position + 1]
        self.position += len(character)
        return character

    def skip(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.position)
        self.position += found * len(expected)
        return found

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self.text, self.position):
            self.position = match.end()
        return match

    def cased(self, members: int) -> int:
        """The set with its other case, where the flags ignore case."""
        if "i" not in self.flags:
            return members
        return characters.in_either_case(members, not self.flags.isdisjoint("uU"))

    def escaped_class(self) -> int | None:
        """After a backslash: the class that follows, if one does."""
        letter = self.text[self.position : self.position + 1]
        if letter in characters.SHORTHAND_LETTERS:
            return characters.shorthand(self.advance(), "U" in self.flags)
        if not (match := self.take(r"[pP](?:\{([^}]*)\}|(\w))")):
            return None
        name = match[1] or match[2] or ""
        if (members := characters.named(name, "U" in self.flags)) is None:
            raise self.error(f"Unknown character property name {{{name}}}")
        return self.cased(members) if letter == "p" else ~self.cased(members)

    def escaped_character(self) -> int:
        """After a backslash: the code point that follows."""
        if pair := self.take(r"u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})"):
            return ord(bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"))
        if digits := self.take(r"x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|x\{([0-9a-fA-F]+)\}"):
            if (code := int(digits[digits.lastindex or 0], 16)) > sys.maxunicode:
                raise self.error("Hexadecimal codepoint is too big")
            return code
        if octal := self.take(r"0([0-3][0-7]{2}|[0-7]{1,2})"):
            return int(octal[1], 8)
        if control := self.take(r"c(.)"):
            return ord(control[1]) ^ 64
        if name := self.take(r"N\{([^}]*)\}"):
            try:
                return ord(unicodedata.lookup(name[1])[0])
            except KeyError:
                raise self.error(f"Unknown character name [{name[1]}]") from None
        character = self.advance()
        if not character:
            raise self.error("Unescaped trailing backslash")
        if character.isascii() and character.isalnum() and character not in _CONTROLS:
            raise self.error(f"Illegal/unsupported escape sequence \\{character}")
        return ord(_CONTROLS.get(character, character))

    def bracketed_class(self) -> int:
        """After `[`: the class, up to its `]`."""
        negated = self.skip("^")
        shared, members = characters.EVERYTHING, None
        opening = self.position
        while self.peek() != "]" or self.position == opening:
            if not self.peek():
                raise self.error("Unclosed character class")
            if self.skip("&&"):
                shared, members = shared if members is None else shared & members, None
            else:
                members = (members or 0) | (self.bracketed_class() if self.skip("[") else self._range())
        self.advance()
        shared = shared if members is None else shared & members
        return ~shared if negated else shared

    def _range(self) -> int:
        is_escape = self.skip("\\")
        if is_escape and (members := self.escaped_class()) is not None:
            return members
        first = last = self.escaped_character() if is_escape else ord(self.advance())
        if self.take(r"-(?=[^\[\]])"):
            last = self.escaped_character() if self.skip("\\") else ord(self.advance())
        if last < first:
            raise self.error("Illegal character range")
        return self.cased(characters.between(first, last))


def _unquoted(match: re.Match[str]) -> str:
    """`\\Q...\\E` as escapes, one for each character."""
    return match[0] if match[1] is None else "".join(f"\\x{{{ord(character):x}}}" for character in match[1])


def _joined(fragments: Sequence[Fragment], separator: str) -> Fragment:
    if len(fragments) == 1:
        return fragments[0]
    for_re2 = [fragment.for_re2 for fragment in fragments if fragment.for_re2 is not None]
    literals = [fragment.literal for fragment in fragments if fragment.literal is not None]
    re2_may_differ = 0
    for fragment in fragments:
        re2_may_differ |= fragment.re2_may_differ
    return Fragment(
        separator.join(fragment.for_regex for fragment in fragments),
        separator.join(for_re2) if len(for_re2) == len(fragments) else None,
        may_be_empty=(any if separator else all)(fragment.may_be_empty for fragment in fragments),
        literal="".join(literals) if len(literals) == len(fragments) and not separator else None,
        is_anchored=any(fragment.is_anchored for fragment in fragments),
        size=sum(fragment.size for fragment in fragments),
        re2_may_differ=re2_may_differ,
    )


def _wrapped(opening: str, fragment: Fragment, closing: str) -> Fragment:
    for_re2 = None if fragment.for_re2 is None else opening + fragment.for_re2 + closing
    return replace(
        fragment, for_regex=opening + fragment.for_regex + closing, for_re2=for_re2, literal=None, members=None
    )


def _one_of(members: int) -> Fragment:
    syntax = format_class(members)
    is_single = members > 0 and members.bit_count() == 1 and not syntax.startswith("[^")
    return Fragment(syntax, syntax, literal=chr(members.bit_length() - 1) if is_single else None, members=members)


def _anchor(for_regex: str, for_re2: str | None = None, re2_may_differ: int = 0) -> Fragment:
    return Fragment(for_regex, for_re2, may_be_empty=True, is_anchored=True, re2_may_differ=re2_may_differ)


class _Parser(_Scanner):
    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.group_count = 0
        self.group_numbers: dict[str, int] = {}
        self._depth = 0

    def alternatives(self) -> Fragment:
        choices = [self._sequence()]
        while self.skip("|"):
            choices.append(self._sequence())
        return _joined(choices, "|")

    def _sequence(self) -> Fragment:
        fragments = []
        while self.peek() not in ("", "|", ")"):
            if flags := self.take(r"\(\?([idmsuxU]*)(?:-([idmsuxU]*))?\)"):
                self.flags = self.flags.union(flags[1]).difference(flags[2] or "")
            else:
                fragments.append(self._repeated(self._atom()))
        return _joined(fragments, "")

    def _repeated(self, fragment: Fragment) -> Fragment:
        if self.peek() not in ("?", "*", "+", "{"):
            return fragment
        repeat = self.take(r"([?*+]|\{([0-9]{1,10})(?:,([0-9]{0,10}))?\})([?+]?)")
        if repeat is None:
            raise self.error("Illegal repetition")
        min_count = int(repeat[2] or repeat[1] == "+")
        if min_count > int(repeat[3] or min_count):
            raise self.error("Illegal repetition range")
        # The engines disagree on what a loop does once its body has matched nothing.
        is_portable = repeat[4] != "+" and (repeat[1] == "?" or not fragment.may_be_empty)
        looped = _wrapped("(?:", fragment, f"){repeat[0]}")
        may_be_empty = fragment.may_be_empty or not min_count
        return replace(
            looped,
            for_re2=looped.for_re2 if is_portable else None,
            may_be_empty=may_be_empty,
            size=fragment.size * max(min_count, 1),
        )

    def _atom(self) -> Fragment:
        if self.peek() == "{":  # Java repeats nothing here
            return _joined([], "")
        match character := self.advance():
            case "(":
                return self._group()
            case "[":
                return _one_of(self.bracketed_class())
            case "\\":
                return self._escape()
            case ".":
                return _one_of(characters.EVERYTHING if "s" in self.flags else ~self._line_ends)
            case "^" if "m" in self.flags:
                return _anchor(rf"(?<!{format_class(~self._line_ends)}){self._outside_crlf}(?!\Z)")
            case "^":
                return _anchor(r"\A", r"\A")
            case "$":
                return self._end_of_line("m" in self.flags)
            case "?" | "*" | "+":
                raise self.error(f"Dangling meta character '{character}'")
        return _one_of(self.cased(1 << ord(character)))

    @property
    def _line_ends(self) -> int:
        return NEWLINE if "d" in self.flags else LINE_ENDS

    @property
    def _outside_crlf(self) -> str:
        return "" if "d" in self.flags else _OUTSIDE_CRLF

    def _end_of_line(self, of_any_line: bool) -> Fragment:
        ending = r"\n" if "d" in self.flags else rf"\r\n|{format_class(LINE_ENDS)}"
        ahead = rf"{ending}|\Z" if of_any_line else rf"(?:{ending})?\Z"
        return _anchor(f"(?={ahead}){self._outside_crlf}", r"\z", LINE_ENDS)

    def _group(self) -> Fragment:
        self._depth += 1
        if self._depth > _MAX_NESTING:
            raise self.error(f"Groups nest more than {_MAX_NESTING} deep")
        outer_flags = self.flags
        opening = self._opening()
        group = _wrapped(opening, self.alternatives(), ")")
        if not self.skip(")"):
            raise self.error("Unclosed group")
        self.flags, self._depth = outer_flags, self._depth - 1
        if opening.endswith(("=", "!")):
            return replace(_anchor(group.for_regex), size=group.size)
        return replace(group, for_re2=None) if opening == "(?>" else group

    def _opening(self) -> str:
        if special := self.take(r"\?(?:<?[=!]|>)"):
            return f"({special[0]}"
        if flags := self.take(r"\?([idmsuxU]*)(?:-([idmsuxU]*))?:"):
            self.flags = self.flags.union(flags[1]).difference(flags[2] or "")
            return "(?:"
        self.group_count += 1
        if name := self.take(r"\?<([a-zA-Z][a-zA-Z0-9]*)>"):
            if self.group_numbers.setdefault(name[1], self.group_count) != self.group_count:
                raise self.error(f"Named capturing group <{name[1]}> is already defined")
        elif self.skip("?"):
            raise self.error("Unknown inline modifier")
        return f"(?P<g{self.group_count}>"

    def _escape(self) -> Fragment:
        if (members := self.escaped_class()) is not None:
            return _one_of(members)
        if name := self.take(r"k<(\w+)>"):
            if name[1] not in self.group_numbers:
                raise self.error(f"named capturing group <{name[1]}> does not exist")
            return self._reference(self.group_numbers[name[1]])
        if digit := self.take("[1-9]"):
            number = int(digit[0])
            while self.peek().isdecimal() and 10 * number + int(self.peek()) <= self.group_count:
                number = 10 * number + int(self.advance())
            return self._reference(number)
        if letter := self.take("[AGzZbBRX]"):
            return {
                "A": _anchor(r"\A", r"\A"),
                "G": _anchor(r"\G"),
                "z": _anchor(r"\Z", r"\z"),
                "Z": self._end_of_line(False),
                "b": _anchor(_BOUNDARY, r"\b", NOT_ASCII),
                "B": _anchor(f"(?!{_BOUNDARY})", r"\B", NOT_ASCII),
                "R": Fragment(rf"(?:\r\n|{format_class(characters.shorthand('v', False))})", None),
                "X": Fragment(r"\X", None),
            }[letter[0]]
        return _one_of(self.cased(1 << self.escaped_character()))

    def _reference(self, number: int) -> Fragment:
        if number > self.group_count:
            return _anchor("(?!)")
        return _anchor(f"(?{'i' * ('i' in self.flags)}:(?P=g{number}))")
