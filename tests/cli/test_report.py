"""The report of real builds, in a real browser. tests/marts/test_report.py has its figures."""

from datetime import date

import pytest

from tests.support import records
from tests.support.events import page_view, purchase, write_shard
from tests.support.site import Site

from .browser import PATIENCE, opened
from .calling import latehits

HOSTILE = '<a href="https://x.example">a</a><b>&amp;%{x}</script><img src=x onerror=alert(1)>'
DAYS = ["--start", "2024-03-01", "--end", "2024-03-07"]

_SCROLLING_SIDEWAYS = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.className)"
_CUT_OFF = """all => all.filter(each => {
  const [own, frame] = [each, each.closest("figure")].map(e => e.getBoundingClientRect());
  return own.width && (own.left < frame.left || own.right > frame.right);
}).map(each => each.outerHTML)"""


def deliver(folder, day, views, *others):
    """One visitor, whose session has no session_start."""
    at = f"2024-03-{day:02} 10:00"
    url = "/?utm_source=odd&utm_medium=x" if day == 1 else "/"
    rows = [page_view(f"{at}:00.{n:03}", url, device=str(day)) for n in range(views)]
    write_shard(folder, date(2024, 3, day), [*rows, *others])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "<i>&"
    shop, blog = folder / "shop", folder / "blog"
    ga4 = {"properties": [{"id": "shop", "export": shop}, {"id": "blog", "export": blog}]}
    # With every day in the lookback, each run is one batch.
    site = Site(folder, ga4=ga4 | {"lookback_days": 8}, telemetry=records.CASE_SETTINGS)
    shop.mkdir()
    blog.mkdir()
    deliver(shop, 1, 199, purchase("2024-03-01 10:01", "T1", 1234.0, device="1"))
    deliver(shop, 2, 100)
    deliver(shop, 7, 60)
    deliver(blog, 7, 2)
    site.run("2024-03-07")
    deliver(shop, 7, 80)
    deliver(shop, 8, 110)
    deliver(shop, 9, 100)
    site.run("2024-03-09")
    for table in ("fct_sessions", "fct_transactions"):  # As a channel rule would name it.
        site.rows(f"update {table} set channel = '{HOSTILE}' where channel = 'Unassigned'")
    rows = [records.record("a"), records.record("a"), records.record("b"), records.record(None)]
    records.write_days(site.export, rows)
    site.reprocess("2024-03-01", "2024-03-01", pipeline="telemetry", reason=HOSTILE)
    site.configure(ga4=ga4 | {"lookback_days": 1}, telemetry=records.CASE_SETTINGS)
    return site


@pytest.fixture(scope="module")
def file(site):
    file = site.folder / "new folder" / "report.html"
    called = latehits("report", "--config", site.config, "--output", file, *DAYS)
    assert called.status == 0, called.err
    assert file.as_uri() in called.out
    return file


@pytest.fixture(scope="module")
def seen(file):
    with opened(file, "#operations") as seen:
        seen.page.wait_for_selector("#telemetry figure.records .bars path", state="attached")
        yield seen


def traces(seen, chart):
    """What the library was given for the first such chart: by name, the value of each day."""
    data = seen.page.locator(f"figure.{chart} > div").first.evaluate("div => div.data")
    return {each["name"]: dict(zip(each["x"], each["y"], strict=True)) for each in data}


def table(seen, selector):
    rows = seen.page.locator(selector).first.locator("tr").all()[1:]
    return [[cell.strip() for cell in row.locator("td").all_inner_texts()] for row in rows]


def test_each_property_and_pipeline_gets_its_charts_with_no_request_and_no_error(seen, file):
    drawn = seen.page.locator("figure:has(svg .trace, svg .hm image)")
    assert drawn.evaluate_all("all => all.map(figure => figure.className)") == [
        *["events", "late"],
        *["events"],
        *["records"],
    ]
    assert [url for url in seen.requests if not url.startswith("data:")] == [file.as_uri()]
    assert seen.complaints == []


def test_events_stand_against_the_band_that_the_tests_apply(seen):
    drawn = traces(seen, "events")
    counted = {day[-1]: events for day, events in drawn["Events"].items() if events is not None}
    assert counted == {"1": 200, "2": 100, "7": 80, "8": 110, "9": 100}
    # From 0.6 to 2 times the 200 and the 100 events of a week before.
    assert drawn["Expected band"] == {"2024-03-08": 400 - 120, "2024-03-09": 200 - 60}
    assert drawn["Outside the band"] == {"2024-03-08": 110}
    failing = {row[0].split()[0]: row[1:] for row in table(seen, "#ga4 table.failing")}
    assert failing["daily_events_outside_band"] == ["warn", "2024-03-08", "1"]


def test_hostile_names_stay_text(seen):
    channels = seen.page.locator("[data-property=shop] .channels td:first-child")
    assert [each.strip() for each in channels.all_text_contents()] == [HOSTILE, "Direct"]
    assert table(seen, "#telemetry table.runs")[0][-1].endswith(HOSTILE)
    assert "<i>&" in seen.page.locator("#ga4 h2").first.inner_text()
    assert seen.page.locator(":is(section, article) :is(img, i:not([class]), svg a)").count() == 0


def test_late_data_shows_that_the_lookback_is_too_short(seen):
    assert traces(seen, "late") == {"2 days late": {"2024-03-07": 0.25}}
    assert table(seen, "table.delays") == [["2", "1", "20", "25.0%", "no"]]
    verdict = seen.page.inner_text("#ga4 .lateness.amber")
    assert "Final days have changed: 1 within 2024-03-07, up to 2 days late." in verdict
    assert "set lookback_days to 2" in verdict


def test_an_export_that_has_stopped_is_red_with_the_newest_loaded_day_first(seen):
    verdict = seen.page.inner_text("#telemetry .advice.red")
    assert verdict.startswith("Newest loaded day: 2024-03-01 (")
    assert "Data is overdue: over 48 hours late." in verdict
    assert "Up to date" not in seen.page.inner_text("body")


@pytest.mark.parametrize("width", [390, 1280])
def test_all_fits_the_screen_and_a_swipe_on_a_chart_scrolls_the_page(seen, file, width):
    screen = {"viewport": {"width": width, "height": 800}, "is_mobile": True, "has_touch": True}
    page = seen.page.context.browser.new_page(offline=True, **screen)
    page.set_default_timeout(PATIENCE)
    page.goto(file.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert not page.is_visible("#operations")
    page.click("nav >> text=Operations")
    assert not page.is_visible("#overview")
    page.wait_for_selector("#telemetry figure.records .bars path", state="attached")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("table, figure").evaluate_all(_SCROLLING_SIDEWAYS) == []
    assert page.locator(".point, .xtick text").evaluate_all(_CUT_OFF) == []

    touch = page.context.new_cdp_session(page)
    for name in ("events", "late"):
        chart = page.locator(f"figure.{name} > div").first
        chart.evaluate("div => div.scrollIntoView({block: 'center'})")
        box, top = chart.bounding_box(), page.evaluate("scrollY")
        axis = chart.evaluate("div => div.layout.xaxis.range")
        x, y = box["x"] + box["width"] * 0.55, box["y"] + box["height"] * 0.65
        for step, kind in enumerate(["touchStart", *["touchMove"] * 6]):
            point = {"x": x + 2 * step, "y": y - 20 * step}
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
        for _ in range(50):
            if page.evaluate("scrollY") < top + 50:
                page.wait_for_timeout(100)
        assert page.evaluate("scrollY") >= top + 50, name
        assert chart.evaluate("div => div.layout.xaxis.range") == axis
    page.close()


def test_telemetry_shows_what_became_of_its_rows(seen):
    day = "2024-03-01"
    assert traces(seen, "records") == {
        "Kept": {day: 2},
        "Duplicates": {day: 1},
        "Set aside": {day: 1},
    }


def test_status_covers_every_pipeline_and_property_unless_one_is_named(site):
    everything = latehits("status", "--config", site.config).out
    named = latehits("status", "--config", site.config, "--pipeline", "telemetry").out
    assert all(f"\n{each} (UTC)" in everything for each in ("shop", "blog", "default"))
    assert named.startswith("telemetry in ")
    assert "shop (UTC)" not in named


def test_before_any_build_no_test_is_said_to_pass(tmp_path):
    site = Site(tmp_path)
    deliver(site.export, 1, 1)
    assert latehits("report", "--config", site.config, "--output", tmp_path / "r.html").status == 0
    page = (tmp_path / "r.html").read_text()
    assert ">0 pass, 0 fail, " in page
    assert "latehits reprocess 2024-03-01 2024-03-01" in page
    assert not site.warehouse.exists()


@pytest.mark.parametrize(
    ("output", "cause"),
    [("latehits.yml", "is no web page"), ("latehits.yml/r.html", "latehits.yml is no folder")],
)
def test_an_output_that_cannot_be_is_refused_and_nothing_is_overwritten(tmp_path, output, cause):
    site = Site(tmp_path)
    before = site.config.read_bytes()
    called = latehits("report", "--config", site.config, "--output", tmp_path / output)
    assert (called.status, site.config.read_bytes()) == (2, before)
    assert cause in called.err


@pytest.mark.parametrize(
    ("days", "cause"),
    [
        (["--start", "2024-03-01"], "Give both --start and --end"),
        (["--start", "2024-03-09", "--end", "2024-03-01"], "Swap them"),
        (["--start", "01/03/2024", "--end", "2024-03-09"], "Write the year first"),
        (["--start", "2020-01-01", "--end", "2024-03-09"], "at most 731"),
        (["--start", "2024-03-03", "--end", "2024-03-06"], "2024-03-02, 2024-03-07 to 2024-03-09."),
    ],
)
def test_a_period_that_cannot_be_is_refused(site, tmp_path, days, cause):
    called = latehits("report", "--config", site.config, "--output", tmp_path / "r.html", *days)
    assert (called.status, list(tmp_path.iterdir())) == (2, [])
    assert cause in " ".join(called.err.split())
