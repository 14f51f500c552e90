"""The paths of `get_json_object`: how Hive reads one, and where that is not what its author meant."""

from __future__ import annotations

import re

from hive_kernel.compute.functions.json.documents import Step
from hive_kernel.core.notices import Notice
from hive_kernel.sql.quoting import quoted

_KEY = re.compile(r"[\w\-:\s]+", re.ASCII)
_INDEX = re.compile(r"\[([0-9]{1,10}|\*)\]")
_STEP = rf"\.{_KEY.pattern}(?:{_INDEX.pattern})*"
_EXACT = re.compile(rf"\$(?:\.?(?:{_INDEX.pattern})+)?(?:{_STEP})*", re.ASCII)
_QUOTED_KEY = re.compile(r"""\.?\[\s*(['"])(.*?)\1\s*\]|\.(['"`])(.*?)\3""")
_WRITTEN_KEY = re.compile(rf"{_QUOTED_KEY.pattern}|\.([^.\[]+)")
_TOPIC = "JSON path"


def parse_path(path: str) -> list[Step] | None:
    """As in Hive, a key ends at its first odd character, and whatever else is not an index is ignored."""
    if not path.startswith(("$.", "$[")):
        return None
    steps: list[Step] = []
    for part in path[1:].removeprefix(".").split("."):
        key = _KEY.match(part)
        if key is None and (steps or not part.startswith("[")):
            return None
        indexes = tuple(None if index == "*" else int(index) for index in _INDEX.findall(part))
        steps.append(Step(key[0] if key else None, indexes))
    return steps


def misread_path(path: str) -> Notice | None:
    """For a path that Hive does not follow as it is written."""
    if _EXACT.fullmatch(path):
        return None
    steps = parse_path(path)
    fate = "gives NULL for" if steps is None else f"takes only {quoted(_formatted(steps))} from"
    opening, rooted = f"get_json_object {fate} the path {quoted(path[:100])}", _rooted(path)
    keys = [match[2] or match[4] or match[5] or "" for match in _WRITTEN_KEY.finditer(rooted)]
    fix = None
    if ".." in rooted:
        cause = "Hive cannot search every level. Name each key on the way."
    elif re.search(r"\[\s*[?(]", rooted):
        cause = "Hive has no filters. Explode the array, and use WHERE."
    elif re.search(r"\[[-\d\s]*[-:,][-:,\d\s]*\]", rooted):
        cause = "an index is * or one number, counted from 0 at the start."
    elif any(key == "*" or key.endswith("()") for key in keys):
        cause = "Hive has no functions in a path, and no * for a key."
    elif odd := next((key for key in keys if key and not _KEY.fullmatch(key)), None):
        cause = "a key may hold only ASCII letters, digits, blanks and _ - : there. "
        cause += f"json_tuple reads any key of an object: json_tuple(..., {quoted(odd)})."
    else:
        cause, fix = "a path is $, and then .key, [0] or [*] for each level.", plain_path(path)
    return Notice(f"{opening}: {cause}", fix and quoted(fix), _TOPIC)


def plain_path(path: str) -> str | None:
    """The same path as Hive writes it, if Hive can: `a['b'] . c` is `$.a.b.c`."""
    dotted = _QUOTED_KEY.sub(lambda match: f".{match[2] or match[4]}", _rooted(path))
    plain = re.sub(r"\s*([.\[\]])\s*", r"\1", dotted).replace(".[", "[").removesuffix(".")
    return plain if _EXACT.fullmatch(plain) else None


def _rooted(path: str) -> str:
    rest = path.strip().removeprefix("$").lstrip()
    return f"${rest}" if rest.startswith((".", "[")) else f"$.{rest}"


def _formatted(steps: list[Step]) -> str:
    return "$" + "".join(
        ("" if key is None else f".{key}") + "".join(f"[{'*' if at is None else at}]" for at in indexes)
        for key, indexes in steps
    )
