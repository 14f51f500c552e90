import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, html

from hive_kernel import HiveError
from hive_kernel.display.markup import tag, visible

TAGGED = '<u id=x>&"</u>'


def page_of(output):
    return html.fromstring(output["text/html"])


def cells_of(output):
    return [cell.text_content() for cell in page_of(output).xpath("//td[not(@role)]")]


def svg_of(output):
    return etree.fromstring(base64.b64decode(page_of(output).find(".//img").get("src").partition(",")[2]))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text())
def test_text_stays_text(text):
    element = etree.fromstring(str(tag("g", [[text]], None, aria_label=text)))
    assert (len(element), element.text or "") == (0, visible(text))
    assert list(element.attrib) == ["aria-label"]


@pytest.mark.parametrize("options", ["", "--chart bar", "--chart line", "--page -n 1"])
def test_markup_in_values_and_names_stays_text(cell, options):
    query = f"SELECT '{TAGGED}' AS `{TAGGED}`, 1 AS `<u>`"
    output = cell(f"%%hive {options}\n{query} UNION ALL {query}")[-1]
    page = svg_of(output) if "chart" in options else page_of(output)
    assert not page.xpath("//*[local-name() = 'u']")
    assert "".join(page.itertext()).count(TAGGED) >= 2


def test_markup_in_listings_summaries_and_notices_stays_text(cell):
    script = f"CREATE TABLE t (a INT COMMENT '{TAGGED}'); DESC t; SHOW CREATE TABLE t; SET hive.mapred.mode=<u>"
    for output in cell(f"%%hive\n{script}")[1:]:
        assert page_of(output).find(".//u") is None
        assert "<u" in page_of(output).text_content()


def test_null_the_empty_string_and_the_word_differ(cell):
    [output] = cell("%hive SELECT NULL, '', 'NULL', 'empty', 'a\\001b'")
    shown = [html.tostring(td, encoding="unicode")[4:-5] for td in page_of(output).xpath("//td[not(@role)]")]
    assert shown == ["<em>NULL</em>", "<em>empty</em>", "NULL", "empty", r"a<em>\001</em>b"]
    assert output["text/plain"].split("\n")[1].split()[:3] == ["NULL", "''", "'NULL'"]


def test_headings_give_types_and_the_footer_gives_costs(cell):
    [output] = cell("%hive SELECT count(DISTINCT url) AS n FROM samples.page_views WHERE dt = '2024-03-01'")
    assert list(page_of(output).find_class("hq-th")[0].itertext()) == ["n", "bigint"]
    rows, _, *rest = output["text/plain"].split("\n")[-1].split(" · ")
    assert (rows, rest) == ("1 row", ["1 job", "3 of 21 partitions read"])


def test_the_row_cap_says_so_even_without_a_footer(cell, shell):
    cell("%config HiveMagics.max_rows = 3\n%config HiveMagics.footer = False")
    [output] = cell("%hive SELECT explode(array(1, 2, 3, 4, 5))")
    assert cells_of(output) == ["1", "2", "3"]
    assert "Rows 1 to 3 of 5" in output["text/html"]
    assert len(shell.user_ns["_hive"].to_pandas()) == 5


def test_describe_has_sections_and_create_table_keeps_its_lines(cell):
    _, described, created = cell("%%hive\nCREATE TABLE t (a INT) PARTITIONED BY (p INT); DESC t; SHOW CREATE TABLE t")
    assert page_of(described).xpath("//td[@colspan]//text()") == ["Partition Information"]
    assert cells_of(described) == ["a", "int", "", "p", "int", "", "p", "int", ""]
    assert page_of(created).findtext(".//pre/code").startswith("CREATE TABLE `t`(\n  `a` int)")


def test_bars_are_as_tall_as_their_values(cell):
    [output] = cell("%hive --chart bar SELECT stack(4, 'a', 10, 'b', -5, 'c', NULL, 'd', 20)")
    heights = [float(bar.get("height")) for bar in svg_of(output).iter("{*}rect") if bar.get("width") == "64"]
    assert [height / heights[0] for height in heights] == pytest.approx([1, 0.5, 2], abs=0.01)


@pytest.mark.parametrize("rest", ["0", "CAST('NaN' AS DOUBLE)", "1E308", "1E-320", "1 LIMIT 0"])
def test_a_chart_takes_any_number(cell, rest):
    [output] = cell(f"%hive --chart line SELECT 'a', {rest}")
    assert len(svg_of(output).findall("{*}line")) >= 2


def test_a_chart_says_what_it_needs(cell):
    with pytest.raises(HiveError, match="columns of numbers"):
        cell("%hive --chart bar SELECT 'a', 'b'")
    with pytest.raises(HiveError, match="up to 200 rows"):
        cell("%hive --chart bar SELECT 'a', 1 FROM (SELECT explode(split(space(300), ' '))) t")


def test_a_chart_of_whole_numbers_has_whole_ticks(cell):
    [output] = cell("%hive --chart bar SELECT stack(2, 'a', 1, 'b', 2)")
    assert [text.text for text in svg_of(output).iter("{*}text") if text.text[0].isdigit()] == ["0", "1", "2"]


def test_what_dfs_prints_is_text_and_names_are_a_table(cell):
    *_, found, tables = cell("%%hive\nCREATE TABLE t (a INT); dfs -find /user -name t; SHOW TABLES")
    assert page_of(found).findtext(".//pre/code") == "/user/hive/warehouse/t"
    assert cells_of(tables) == ["t"]
