"""Reading the parts of a Java pattern that stand for one character: escapes and bracketed classes."""

from __future__ import annotations

import re
import sys
import unicodedata

from hive_kernel.columns.java_regex import characters
from hive_kernel.errors import ExecutionError

_QUOTED = re.compile(r"(?s)\\Q(.*?)(?:\\E|\Z)|\\.")
_CONTROLS = dict(zip("tnrfae", "\t\n\r\f\a\x1b", strict=True))


class Reader:
    """A position in a pattern, and the flags that hold there."""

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
