"""`%explore`: its line, its controls, its completion and its help."""

import inspect
import re
from pathlib import Path

import ipywidgets
import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.error import UsageError
from IPython.utils.capture import capture_output
from markupsafe import Markup

from hive_kernel import HiveError
from hive_kernel.display.live import show_live
from hive_kernel.display.outputs import Output
from hive_magics.exploring import EXPLORERS, ExploreMagics, explorer_for

DOCS = (Path(__file__).parents[2] / "docs/explorers.md").read_text(encoding="utf-8")


def widgets_of(bar):
    identity = bar["application/vnd.jupyter.widget-view+json"]["model_id"]
    return ipywidgets.widget_serialization["from_json"](f"IPY_MODEL_{identity}", None).children


def controls_of(bar):
    _, controls, *_ = widgets_of(bar)
    return {control.description: control for control in controls.children}


@pytest.fixture
def cell(cell, shell):
    """As in a kernel, where an explorer has controls."""
    shell.kernel = None
    return cell


@pytest.mark.parametrize("line", [*EXPLORERS, *re.findall(r"(?m)^%explore (.*)", DOCS)])
def test_every_explorer_opens_bare_and_as_documented(sampled, line):
    assert "<img" in explorer_for(line, sampled).draw().html


@pytest.mark.parametrize("name", EXPLORERS)
def test_help_and_docs_name_every_option(name):
    for option in inspect.signature(EXPLORERS[name]).parameters.values():
        if option.kind is option.KEYWORD_ONLY:
            assert f"--{option.name} " in ExploreMagics.explore.__doc__
            assert f"`--{option.name} " in DOCS


def test_a_value_runs_to_the_next_option_through_quotes_lines_and_variables(cell):
    cell("day = '2024-03-02'")
    bar, picture, _ = cell(
        "%%explore partitions samples.page_views\n--where dt = ${py:day}\n  AND page <> ' --where x'"
    )
    assert picture["text/plain"].startswith("3 of 21 partitions read")
    assert controls_of(bar)["WHERE"].value.endswith("AND page <> ' --where x'")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("bukets", "Did you mean buckets?"),
        ("buckets users --cuont 3", "Did you mean --count?"),
        ("buckets users --count three", "takes a whole number"),
        ("joins staff", "two tables, with a comma"),
    ],
)
def test_a_bad_line_says_what_is_wrong(sampled, line, complaint):
    with pytest.raises(UsageError, match=complaint):
        explorer_for(line, sampled)


def test_a_clause_after_the_table_points_to_the_options(sampled):
    with pytest.raises(HiveError, match="such as --where"):
        explorer_for("partitions page_views WHERE dt = '2024-03-01'", sampled)


def test_another_table_is_shown_from_its_first_row(cell):
    controls = controls_of(cell("%explore warehouse samples.staff --row 9")[0])
    assert controls["From row"].value == 9
    controls["Table"].value = "departments"
    assert controls["From row"].value == 1


def test_menus_follow_each_other_and_draw_no_error_on_the_way(cell):
    controls = controls_of(cell("%explore")[0])
    with capture_output() as captured:
        controls["Database"].value = "samples"
        controls["Table"].value = "page_views"
        controls["File"].value = "dt=2024-03-07/country=US/000000_0"
        controls["Table"].value = "users"
    drawn = [output.data["text/plain"] for output in captured.outputs if "text/html" in output.data]
    assert not [text for text in drawn if "FAILED" in text]
    assert drawn[-1].startswith("samples.users is a managed table")
    assert controls["File"].options == ("000000_0", "000001_0", "000002_0", "000003_0")


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("%explore bu", "buckets"),
        ("%explore joins samples.staff s, samples.dep", "departments"),
        ("%explore joins --str", "--strategy"),
        ("%explore joins --kind se", "semi"),
        ("%explore buckets --hash ", "hive3"),
        ("%explore joins samples.staff s, samples.departments d --on s.dept_id = d.de", "dept_id"),
        ("%%explore partitions samples.page_views\n--where cou", "country"),
    ],
)
def test_tab_completes(shell, typed, wanted):
    with provisionalcompleter():
        offers = list(shell.Completer.completions(typed, len(typed)))
    stem = re.sub(r"[\w-]*$", "", typed)
    assert stem + wanted in [typed[: offer.start] + offer.text for offer in offers]


@pytest.mark.parametrize(("error", "cause"), [(KeyboardInterrupt(), "interrupted"), (KeyError("<b>"), "&lt;b&gt;")])
def test_a_redraw_that_fails_leaves_no_old_picture(cell, error, cause):
    def draw(number):
        if number == 2:
            raise error
        return Output(Markup(f"picture {number}"), "")

    with capture_output() as shown:
        show_live(draw, number=(control := ipywidgets.IntText(1)))
        lifeline, *_, picture = widgets_of(shown.outputs[0].data)
        with pytest.raises(type(error)):
            control.value = 2
        assert cause in picture.value and "picture 1" not in picture.value
        assert lifeline.state.drawn_from == {control.model_id: ["value", 2]}
        control.value = 3
    assert picture.value == "picture 3"
