"""Colours and styles, for HTML and for pictures, in light and dark.

A stylesheet in `styles/` or a picture names a colour as `var(--hq-NAME)`. GitHub and an untrusted notebook
drop every stylesheet, so HTML must also read well bare: choose `th`, `em`, `small` and `pre` by meaning.
"""

from __future__ import annotations

import base64
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from hive_kernel.core.errors import terminal_width
from hive_kernel.display.export import with_stand_ins
from hive_kernel.display.markup import Content, tag


class Colour(NamedTuple):
    light: str
    dark: str
    jupyter: str  # the variable that HTML follows, where the page has it


COLOURS = {
    "ink": Colour("#212121", "#eeeeee", "content-font-color1"),
    "muted": Colour("#6b6b6b", "#a3a3a3", "content-font-color2"),
    "paper": Colour("#ffffff", "#111111", "layout-color0"),
    "shade": Colour("#f5f5f5", "#212121", "rendermime-table-row-background"),
    "line": Colour("#e0e0e0", "#424242", "border-color2"),
    "accent": Colour("#1976d2", "#64b5f6", "brand-color1"),
    "good": Colour("#388e3c", "#81c784", "success-color1"),
    "warn": Colour("#f57c00", "#ffb74d", "warn-color1"),
    "bad": Colour("#d32f2f", "#e57373", "error-color1"),
}
# To distinguish series, buckets or reducers. Each is visible on light and on dark.
SERIES = ("#3d8bd9", "#f0932b", "#2fa889", "#d9567b", "#9572d1", "#b59a2a", "#45b3cc", "#8a8f98")
LETTER_WIDTH = 7


def series_colour(number: int) -> str:
    return SERIES[number % len(SERIES)]


def text_width(text: str) -> int:
    """About how many pixels a picture's text takes."""
    return LETTER_WIDTH * terminal_width(text)


def themed(*content: Content, styles: tuple[str, ...] = ()) -> Markup:
    """A whole output, which carries `base.css` and the other stylesheets that it names."""
    # Without the last two classes, the text between two dollar signs is typeset as mathematics.
    return tag("div", _style_tag(styles), content, class_="hq tex2jax_ignore mathjax_ignore")


def picture(width: float, height: float, *shapes: Content, description: str, styles: tuple[str, ...] = ()) -> Markup:
    """SVG as an image, the one form in which GitHub and an untrusted notebook keep it.

    An image cannot see the page's variables, but takes light or dark from the `color-scheme` around it.
    """
    paper = tag("rect", width="100%", height="100%", fill="var(--hq-paper)")
    size = {"width": round(width), "height": round(height)}
    box = f"0 0 {size['width']} {size['height']}"
    style = _picture_style(styles)
    svg = tag("svg", style, paper, shapes, xmlns="http://www.w3.org/2000/svg", viewBox=box, **size)
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return tag("img", src=source, alt=description, **size)


@cache
def _style_tag(names: tuple[str, ...]) -> Markup:
    colours = ";".join(f"--hq-{name}:var(--jp-{each.jupyter},{each.light})" for name, each in COLOURS.items())
    # Outside Jupyter the page may be dark, so text keeps the page's colour.
    colours += ";color:var(--jp-content-font-color1,inherit)"
    rules = with_stand_ins("".join(map(_stylesheet, ("base", *names))))
    return tag("style", Markup(f".hq{{{colours}}}{rules}"))


@cache
def _picture_style(names: tuple[str, ...]) -> Markup:
    light = ";".join(f"--hq-{name}:{colour.light}" for name, colour in COLOURS.items())
    dark = ";".join(f"--hq-{name}:{colour.dark}" for name, colour in COLOURS.items())
    schemes = f"svg{{{light}}}@media(prefers-color-scheme:dark){{svg{{{dark}}}}}"
    return tag("style", Markup(schemes + "".join(map(_stylesheet, ("picture", *names)))))


def _stylesheet(name: str) -> str:
    """Without comments or spare spaces, since every output in a saved notebook holds a copy."""
    text = (Path(__file__).with_name("styles") / f"{name}.css").read_text(encoding="utf-8")
    return re.sub(r"\s*([{};])\s*", r"\1", re.sub(r"(?s)/\*.*?\*/", "", text)).strip()
