"""The report's first tab, over a real build of every mart, on a phone."""

import re

import pytest

from latehits.dates import DateRange
from latehits.project.metricflow import MetricFlow
from latehits.report.overview import overviews
from latehits.report.page import render
from latehits.run.status import status_of
from tests.cli.browser import opened
from tests.cli.calling import latehits
from tests.marts.conftest import settings
from tests.models.building import copy_of, on

PERIOD, BEFORE = DateRange(on(17), on(32)), DateRange(on(1), on(16))
_CELLS = """rows => rows.map(row => [
  row.cells[0].firstChild.textContent.trim(),
  Object.fromEntries([...row.querySelectorAll("[data-metric]")].map(
    cell => [cell.dataset.metric, cell.firstChild.textContent])),
])"""


@pytest.fixture(scope="module")
def page(site, tmp_path_factory):
    file = tmp_path_factory.mktemp("overview") / "report.html"
    days = ["--start", PERIOD.start, "--end", PERIOD.end]
    called = latehits("report", "--config", site.config, "--output", file, *days)
    assert called.status == 0, called.err
    with opened(file, viewport={"width": 390, "height": 800}) as seen:
        yield seen.page
        assert seen.complaints == []


@pytest.fixture(scope="module")
def shop(page):
    return page.locator("[data-property=shop]")


@pytest.fixture(scope="module")
def metric(site):
    flow = MetricFlow(site.pipeline().project.compiled, "duckdb")
    of_shop = "{{ Entity('property') }} = 'shop'"
    return lambda names, by, days=PERIOD: site.rows(flow.sql(names, by, of_shop, days))


def is_shown(value, text):
    """To the digits that the text has. The page has 0 for the revenue of no orders."""
    digits = re.sub(r"[^\d.]", "", text)
    scaled = (value or 0) * (100 if "%" in text else 1)
    return f"{scaled:.{len(digits.partition('.')[2])}f}" == digits if digits else value is None


def rows(table):
    lines = table.locator("tr").all()[1:]
    return [[cell.strip() for cell in row.locator("td").all_inner_texts()] for row in lines]


def test_each_headline_figure_equals_its_metric_in_both_periods(shop, metric):
    tiles = {each.get_attribute("data-metric"): each for each in shop.locator(".tile").all()}
    assert list(tiles) == [
        *["revenue", "orders", "order_value", "conversion_rate"],
        *["sessions", "users", "cost", "roas"],
    ]
    [now], [before] = (metric(list(tiles), [], days) for days in (PERIOD, BEFORE))
    for name, tile in tiles.items():
        assert is_shown(now[name], tile.locator("> b").inner_text()), name
        assert is_shown(before[name], tile.locator("> p small").last.inner_text()), name
    # 15 + 30 + 22 + 7 + 10, against 100 + 60 + 8 + 4 + 2.
    assert tiles["revenue"].inner_text().split() == [
        *["Revenue", "query", "$84", "\N{MINUS SIGN}52%", "from", "$174"]
    ]


@pytest.mark.parametrize(
    ("table", "by"),
    [
        ("channels", "channel"),
        ("campaigns", "ad__campaign"),
        ("landing-pages", "session__landing_page"),
        ("products", "item__item_name"),
        ("days", "metric_time__day"),
    ],
)
def test_each_cell_equals_its_metric(shop, metric, table, by):
    shown = shop.locator(f"table.{table} tbody tr").evaluate_all(_CELLS)
    found = {
        f"{row[by]:%a %-d %b}" if table == "days" else row[by] or "(not set)": row
        for row in metric(list(shown[0][1]), [by])
    }
    assert len(found.keys() & dict(shown)) >= 2
    for key, cells in shown:
        for name, text in cells.items():
            assert is_shown(found.get(key, {}).get(name), text), (key, name)


def test_a_query_opens_on_request_and_runs_as_it_is_shown(page, shop, site):
    assert page.locator("pre:visible").count() == 0
    shop.locator("[data-metric=revenue] button").click()
    found = site.rows(page.inner_text("pre:visible"))
    page.keyboard.press("Escape")
    assert {row["is_current"]: row["revenue"] for row in found} == {True: 84, False: 174}
    assert shop.locator("h3:not(:has(.query)), .tile:not(:has(.query))").count() == 0
    for sql in set(shop.locator("[popover] pre").all_text_contents()):
        assert site.rows(sql)


def test_the_channels_that_moved_revenue_most_come_first(shop):
    # Direct had 100 + 4, and then 15. The ads had nothing, and then 30 + 22 + 7.
    assert rows(shop.locator(".movers [data-metric=revenue]"))[:3] == [
        ["Direct", "\N{MINUS SIGN}$89"],
        ["Paid Search", "+$59"],
        ["Organic Search", "\N{MINUS SIGN}$50"],
    ]


def test_a_trend_has_a_point_for_each_loaded_day(shop):
    before, now = shop.locator("[data-metric=revenue] path").evaluate_all(
        "all => all.map(path => path.getAttribute('d'))"
    )
    # The 15th of 16 days has the highest revenue, 100. The 12th has 59, and the next has none.
    assert "M93.3 0.0h0" in before
    assert "M73.3 12.3h0L80.0 30.0h0M100.0 27.0h0" in now


def test_a_funnel_shows_each_step_against_the_first_and_the_one_before(page, shop):
    assert rows(shop.locator("table.funnel").first) == [
        ["A", "6", "100.0%", ""],
        ["B", "4", "66.7%", "66.7%"],
        ["C", "4", "66.7%", "100.0%"],
    ]
    assert page.get_by_text("Funnel: it's {{ A }} twice").count() == 1


def test_cohorts_leave_an_unfinished_week_blank(page):
    assert rows(page.locator("[data-property=club] table.cohorts")) == [
        ["3 Mar", "4", "50.0%", "50.0%", "", "", "", "", "$4.38"],
        ["17 Mar", "1", "", "", "", "", "", "", "$0.00"],
    ]


def test_it_states_its_rules_and_its_gaps_and_fits_a_phone_and_paper(page, shop):
    assert "Amounts are in USD, before refunds. An order counts for the" in shop.inner_text()
    assert "No data: " in shop.locator(".doubts").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.emulate_media(media="print")
    assert page.locator(":is(nav, button, #operations):visible").count() == 0
    assert shop.locator("table.days").is_visible()
    page.emulate_media(media="screen")


def test_a_table_from_before_an_upgrade_is_named_and_the_rest_is_shown(site, tmp_path):
    older = copy_of(site, tmp_path, ga4=settings(site.folder))
    older.rows("alter table fct_transactions drop column revenue_base")
    status = status_of(older.pipeline())
    shown = list(overviews(status, None))
    assert "built again: fct_transactions." in render([status], shown)
    assert shown[0].figures.period == DateRange(on(24), on(30))
    assert shown[0].headline[:2] == ["conversion_rate", "sessions"]
