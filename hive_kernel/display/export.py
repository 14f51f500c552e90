"""Outputs that read well after nbconvert's sanitizer, which JupyterLab's HTML export uses by default.

It keeps a few tags, with no attribute but `class` and `id`, and prints every other tag as text. So a tag is either
exchanged for one that it keeps, or put where the exported page hides it. No image passes through it: a picture gets
there only as an output of its own.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from markupsafe import Markup

from hive_kernel.display.markup import tag

_KEPT = "td|tr|a|b|blockquote|code|div|em|i|li|ol|span|strong|table|ul"
# Text is escaped, so each `<` starts a tag.
_OTHER_TAG = re.compile(rf"<(?!/?(?:{_KEPT})\b)(?:style>[^<]*</style|thead><tr|(/?)(\w+)([^>]*))>")
_PICTURE = re.compile(r'<img src="(data:[^"]*)" alt="[^"]*" width="(\d+)" height="(\d+)">')
# The exported page has JupyterLab's rule that hides this class. Anywhere else, the inline style undoes the rule.
_HIDDEN = "jp-FileSize-hidden"
_UNLESS_SANITIZED = f'<div class="{_HIDDEN}" style="display:contents">'
_PAGE_WIDTH = 1100
_GAP = 20

# Unsanitized, the HTML has its pictures, so their copy in the next output is spare. Other front ends inline an SVG.
_HIDE_COPY = ".jp-OutputArea-child:has(.hq-pictured)+*:has(.jp-RenderedSVG),svg.hq-copy{display:none}"


class _StandIn(NamedTuple):
    name: str
    attributes: str = ""  # An untrusted notebook drops stylesheets, and keeps an inline style.
    inside: tuple[str, str] = ("", "")


_STAND_INS = {
    "th": _StandIn("td", ' role="columnheader"', ("<strong>", "</strong>")),
    "pre": _StandIn("pre", inside=("<code>", "</code>")),  # The exported page sets a bare one in the font of prose.
    "small": _StandIn("span", ' style="font-size:11.5px"'),
    "mark": _StandIn("b", ' style="background:#f5b72b55"'),
}
_BLOCK = _StandIn("div")
_SELECTED_TAG = re.compile(r"(?<![\w.#-])(details|mark|p|small|summary|th|thead)(?![\w-])(?=[^{};]*\{)")


def exportable(html: str) -> str:
    """Our own HTML, in which a tag such as `small` becomes a kept one of the class `hq-small`."""
    folded: list[bool] = []  # for each `details` that has begun

    def replaced(match: re.Match[str]) -> str:
        whole, is_end, name, attributes = match.group(0, 1, 2, 3)
        if name == "details" and not is_end:
            folded.append(any(folded) or ' open=""' not in attributes)
            if folded[-1]:
                return _UNLESS_SANITIZED + whole
        elif name == "details" and folded.pop():
            return f"{whole}</div>"
        return whole if any(folded) else _exchanged(whole, bool(is_end), name, attributes)

    return _OTHER_TAG.sub(replaced, html)


def _exchanged(whole: str, is_end: bool, name: str | None, attributes: str) -> str:
    match name:
        case None:
            return '<tr class="hq-thead">' if whole == "<thead><tr>" else f'<div class="{_HIDDEN}">{whole}</div>'
        case "thead" | "tbody":
            return ""
        case "br":
            return "<div></div>"
        case "img" | "hr":
            return f"{_UNLESS_SANITIZED}{whole}</div>"
        case "progress":
            return f"{whole}</div>" if is_end else _UNLESS_SANITIZED + whole
    stand_in = _STAND_INS.get(name, _BLOCK)
    if is_end:
        return f"{stand_in.inside[1]}</{stand_in.name}>"
    before, has_class, after = attributes.partition(' class="')
    classed = f'{before} class="hq-{name} {after}' if has_class else f' class="hq-{name}"{before}'
    return f"<{stand_in.name}{classed}{stand_in.attributes}>{stand_in.inside[0]}"


def with_stand_ins(stylesheet: str) -> str:
    """Each rule for a tag also holds for its stand-in, with the same weight."""
    return _SELECTED_TAG.sub(r":is(\1,:where(.hq-\1))", stylesheet)


def hiding_its_copy(html: Markup) -> Markup:
    """For HTML whose pictures follow it, from `copy_of_pictures`."""
    return tag("div", tag("style", Markup(_HIDE_COPY)), html, class_="hq-pictured")


def copy_of_pictures(html: str) -> Markup | None:
    """All the pictures in this HTML as one SVG, in rows."""
    images, x, y, right, bottom = list[Markup](), 0, 0, 0, 0
    for source, *numbers in _PICTURE.findall(html):
        width, height = map(int, numbers)
        if x and x + width > _PAGE_WIDTH:
            x, y = 0, bottom + _GAP
        images.append(tag("image", href=source, x=x, y=y, width=width, height=height))
        x, right, bottom = x + width + _GAP, max(right, x + width), max(bottom, y + height)
    if not images:
        return None
    size = {"width": right, "height": bottom}
    box = f"0 0 {right} {bottom}"
    return tag("svg", images, class_="hq-copy", xmlns="http://www.w3.org/2000/svg", viewBox=box, **size)
