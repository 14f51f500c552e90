"""What an explorer draws can be read and told apart, and it takes text as people type it."""

import pytest
from lxml import html

from hive_kernel import explore
from hive_kernel.display.charts import chart_of
from hive_kernel.display.theme import text_width
from hive_kernel.explore.views.fitting import fitted_among
from tests.display.pages import pictures_in

DATES = [f"2024-03-{day:02}" for day in (1, 2, 11, 30)]
TIMES = [f"2024-03-05 {hour}:00:00" for hour in (10, 11, 12)]
URLS = [
    f"https://shop.example.com/products/{name}?from=the-home-page-of-the-shop&campaign=spring"
    for name in ("tea", "cups", "pots")
]


def texts_of(markup):
    return [each.text for picture in pictures_in(html.fromstring(markup)) for each in picture.iter("{*}text")]


@pytest.mark.parametrize("width", [45, 70, 140])
@pytest.mark.parametrize("values", [DATES, TIMES, URLS, [*URLS, None, "/"]])
def test_cut_values_differ_and_fit(values, width):
    cut = [fitted_among(value, values, width) for value in values if value]
    assert len(set(cut)) == len(cut)
    assert max(map(text_width, cut)) <= width


@pytest.mark.parametrize(
    "opened",
    [
        lambda session: explore.joins(session, "t a", "t b"),
        lambda session: explore.buckets(session, "t"),
        lambda session: explore.shuffle(session, "t"),
        lambda session: explore.windows(session, "t"),
    ],
)
def test_long_values_are_told_apart_and_are_whole_on_hover(session, opened):
    session.sql(f"CREATE TABLE t AS SELECT explode(array({str(URLS)[1:-1]})) AS url")
    drawn = opened(session).draw().html
    assert all(any(name in text for text in texts_of(drawn)) for name in ("tea", "cups", "pots"))
    assert set(html.fromstring(drawn).xpath("//@title")) >= set(URLS)


def test_long_values_do_not_squeeze_a_short_key(session):
    session.sql(f"CREATE TABLE t AS SELECT 1234 AS id, '{URLS[0]}' AS url, '{TIMES[0]}' AS seen")
    drawn = explore.joins(session, "t a", "t b", condition="a.seen = b.seen").draw().html
    assert texts_of(drawn).count("1234") == 4


def test_kept_rows_are_drawn_before_dropped_ones(session):
    session.sql("CREATE TABLE l AS SELECT pos AS a FROM (SELECT posexplode(split(space(9), ' '))) s WHERE pos < 10")
    drawn = explore.joins(session, "l x", "l y", on="", condition="x.a = 9").draw()
    [picture] = pictures_in(html.fromstring(drawn.html))
    assert "leaves 10" in drawn.text
    assert len(picture.xpath("//*[@class='strike']")) == 24 - 10


@pytest.mark.parametrize("tables", [("customers c", "purchases p"), ("purchases p", "customers c")])
def test_a_foreign_key_is_guessed_and_marked(session, tables):
    session.sql("CREATE TABLE customers (id INT); CREATE TABLE purchases (id INT, customer_id INT)")
    explorer = explore.joins(session, *tables)
    assert any(f"{on} is a guess" in explorer.draw().text for on in ("c.id = p.customer_id", "p.customer_id = c.id"))
    assert "guess" not in explorer.draw(on="c.id = p.id").text


def test_every_key_can_be_drawn(sampled):
    explorer = explore.buckets(sampled, "samples.staff", key="name")
    names = sampled.sql("SELECT name FROM samples.staff").columns[0].to_list()
    assert "more keys" in explorer.draw().html
    assert set(texts_of(whole := explorer.draw(drawn=14).html)) >= set(names)
    assert "more keys" not in whole


def test_a_clause_may_be_typed_with_its_keyword_and_a_semicolon(sampled):
    partitions, windows = explore.partitions(sampled), explore.windows(sampled)
    assert partitions.draw(where="where country = 'CN'; ") == partitions.draw(where="country = 'CN'")
    between = "1 PRECEDING AND CURRENT ROW"
    typed = windows.draw(partition="PARTITION BY dept_id", order="ORDER BY name;", between=f"BETWEEN {between}")
    assert typed == windows.draw(order="name", between=between)


def test_the_setting_that_stops_pruning_is_named(session):
    session.sql("CREATE TABLE t (a INT) PARTITIONED BY (k INT); ALTER TABLE t ADD PARTITION (k=1) PARTITION (k=2)")
    session.sql("SET hive.optimize.ppd=false")
    assert "hive.optimize.ppd is false" in explore.partitions(session, "t", where="k = 1").draw().text


@pytest.mark.parametrize("strategy", ["shuffle", "map"])
@pytest.mark.parametrize(("kind", "rows"), [("semi", 0), ("anti", 2)])
@pytest.mark.parametrize("right", ["r", "none_of_l"])
def test_a_join_with_no_condition_finds_no_match_in_an_empty_table(session, right, kind, rows, strategy):
    session.sql("CREATE TABLE l AS SELECT explode(array(1, 2)) AS a; CREATE TABLE r (a INT)")
    session.sql("CREATE VIEW none_of_l AS SELECT a FROM l WHERE a > 5")
    assert (
        f": {rows} rows in all" in explore.joins(session, "l", right, kind=kind, on="", strategy=strategy).draw().text
    )


@pytest.mark.parametrize(
    ("value", "top"), [("5e8", "500 million"), ("-25e8", "-2.5 billion"), ("6e-5", "0.00006"), ("12000", "12,000")]
)
def test_a_charts_axis_has_no_exponents(session, value, top):
    assert top in texts_of(f"<div>{chart_of(session.sql(f'SELECT 1, {value}'), 'bar')}</div>")
