"""Where JSON's numbers and its words `true`, `false` and `null` end, by one automaton that runs in every row."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.buffers import Bytes, windows
from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices, Mask

LONGEST = 32

_WORD = 8
_DIGITS = "0123456789"
_AFTER_INTEGER = {".": "point", "eE": "e"}
_LITERALS = "true", "false", "null"
# Where each state goes on some characters. On any other, one of the `_WHOLE` states has ended, and the rest fail.
_STATES: dict[str, dict[str, str]] = {
    "failed": {},
    "ended": {},
    "start": {"-": "minus", "0": "zero", _DIGITS[1:]: "integer", **{own[0]: own[0] for own in _LITERALS}},
    "minus": {"0": "zero", _DIGITS[1:]: "integer"},
    "zero": _AFTER_INTEGER,
    "integer": {_DIGITS: "integer", **_AFTER_INTEGER},
    "point": {_DIGITS: "fraction"},
    "fraction": {_DIGITS: "fraction", "eE": "e"},
    "e": {"+-": "sign", _DIGITS: "exponent"},
    "sign": {_DIGITS: "exponent"},
    "exponent": {_DIGITS: "exponent"},
    **{word[:at]: {word[at]: word[: at + 1]} for word in _LITERALS for at in range(1, len(word))},
    **{word: {} for word in _LITERALS},
}
_WHOLE = "ended", "zero", "integer", "fraction", "exponent", *_LITERALS
_ROWS = {name: 256 * number for number, name in enumerate(_STATES)}


def _transitions() -> Numbers:
    """By a state's row plus a byte, the next state's row."""
    table = np.repeat([_ROWS["ended" if name in _WHOLE else "failed"] for name in _STATES], 256).astype(np.uint16)
    for name, moves in _STATES.items():
        for characters, following in moves.items():
            table[[_ROWS[name] + byte for byte in characters.encode()]] = _ROWS[following]
    return table


_TRANSITIONS = _transitions()


def bare_ends(data: Bytes, starts: Indices) -> tuple[Indices, Mask]:
    """Where each ends, and which are well formed. `data` must have `LONGEST` bytes to spare."""
    states, sizes = np.full(len(starts), _ROWS["start"], np.uint16), np.zeros(len(starts), np.uint8)
    words = windows(data, "<u8")
    for place in range(LONGEST):
        if place % _WORD == 0:
            octets = words[starts + place].view(np.uint8)
        states = _TRANSITIONS.take(states + octets[place % _WORD :: _WORD], mode="wrap")
        goes_on = states > _ROWS["ended"]
        if not np.count_nonzero(goes_on):
            break
        sizes += goes_on.view(np.uint8)
    return starts + sizes, states == _ROWS["ended"]
