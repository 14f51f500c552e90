"""What nbconvert's own sanitizer leaves of an output."""

import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, html
from markupsafe import Markup
from nbconvert.filters import clean_html

from hive_kernel.classroom.sheets import MARKDOWN
from hive_kernel.display.export import copy_of_pictures, exportable, with_stand_ins
from hive_kernel.display.markup import joined, tag
from hive_kernel.display.tables import table
from hive_kernel.display.theme import picture, themed


def words_in_sight(markup):
    page = html.fromstring(f"<div>{clean_html(exportable(str(markup)))}</div>")
    for hidden in page.find_class("jp-FileSize-hidden"):
        hidden.drop_tree()
    return " ".join(page.itertext()).split()


def wrapped(children):
    names = st.sampled_from(["div", "p", "small", "mark", "b", "h2", "section"])
    return st.builds(
        lambda name, parts, class_: (tag(name, [part for part, _ in parts], class_=class_), parts),
        names,
        st.lists(children, max_size=3),
        st.sampled_from([None, "a b"]),
    ).map(lambda each: (each[0], [word for _, words in each[1] for word in words]))


TEXTS = st.sampled_from(["x", "<th>", "</style>", "<details>", 'class="', "&amp;"])
LEAVES = TEXTS.map(lambda text: (joined(f" {text} "), [text])) | st.just((tag("br"), []))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.recursive(LEAVES, wrapped))
def test_all_the_text_and_none_of_the_markup_is_in_sight(example):
    markup, words = example
    assert words_in_sight(themed(markup, styles=("table",))) == words


def test_a_table_keeps_its_headings_over_their_columns():
    markup = table([tag("th", "a"), tag("th", "b", tag("br"), tag("small", "int"))], tag("tr", tag("td", 1), tag("td")))
    rows = html.fromstring(clean_html(exportable(str(markup)))).iter("tr")
    assert [[list(cell.itertext()) for cell in row] for row in rows] == [[["a"], ["b", "int"]], [["1"], []]]


def test_a_teacher_s_markdown_leaves_no_markup():
    source = "# Title\n\n---\n![alt](a.png) one  \ntwo\n\n| a |\n| - |\n| 1 |"
    assert words_in_sight(Markup(MARKDOWN.render(source))) == ["Title", "one", "two", "a", "1"]


def test_what_is_folded_stays_out_and_what_is_open_is_shown():
    def details(name, *content, open=None):
        return tag("details", tag("summary", name), content, open=open)

    folded = details("Solution", tag("p", "secret"), details("Inner", "also", open=""))
    markup = details("Why", tag("p", "because"), folded, " so", open="")
    assert words_in_sight(markup) == ["Why", "because", "so"]
    assert "<details><summary>Solution</summary><p>secret</p>" in exportable(str(markup))


@pytest.mark.parametrize(
    ("widths", "places"), [([], None), ([500, 500], [(0, 0), (520, 0)]), ([880, 880], [(0, 0), (0, 120)])]
)
def test_pictures_are_copied_side_by_side_where_they_fit(widths, places):
    pictures = [picture(width, 100, tag("text", at), description='"a" <b>') for at, width in enumerate(widths)]
    assert words_in_sight(joined(pictures)) == []
    copy = copy_of_pictures(joined(pictures))
    assert (copy and [(int(each.get("x")), int(each.get("y"))) for each in etree.fromstring(copy)]) == places
    for at, image in enumerate(etree.fromstring(copy) if copy else ()):
        assert f"<text>{at}</text>" in base64.b64decode(image.get("href").partition(",")[2]).decode()


def test_a_rule_for_a_tag_holds_for_its_stand_in():
    rules = ".mark p>b,.hq-p{font-size:small}@media print{th{a:b}}"
    widened = ".mark :is(p,:where(.hq-p))>b,.hq-p{font-size:small}@media print{:is(th,:where(.hq-th)){a:b}}"
    assert with_stand_ins(rules) == widened
