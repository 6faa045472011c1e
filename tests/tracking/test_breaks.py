"""Each kind of break, on its own day of one history, through the models' SQL and into words."""

import json

import pytest

from latehits.errors import BadInput
from latehits.explain.advice import advice_from, first_plan
from latehits.explain.days import Days
from latehits.explain.tables import Tables
from latehits.settings.ga4 import Ga4Settings
from tests.formats.cases import COLLECTOR, hit
from tests.models.building import on, values
from tests.support.events import APP, WEB, event, item, page_view, purchase, write_days
from tests.support.models import Models
from tests.tracking.shop import app_day, is_safari, renamed, web_day, with_param, without_value

LAST = 30
CHANGES = {
    9: lambda rows: renamed(rows, "purchase", "Purchase", lambda row: not is_safari(row)),
    10: lambda rows: renamed(rows, "add_to_cart", "basket"),
    14: without_value,
    15: lambda rows: with_param(with_param(rows, "size", key="sz"), "colour", key="color"),
    20: lambda rows: with_param(rows, "size", value={"string_value": "12"}),
    21: lambda rows: [row | WEB for row in rows],
    22: lambda rows: [row for row in rows if "utm_" not in str(row["event_params"])],
    23: lambda rows: [row for row in rows if row["event_timestamp"] % 86_400e6 < 36_000e6],
    24: lambda rows: [row for row in rows if int(row["user_pseudo_id"][6:]) % 2],
}


def tables_of(site):
    names = ["int_tracking__counts", "fct_event_daily", "fct_param_daily", "fct_tracking_breaks"]
    names += ["fct_sessions", "fct_item_daily", "stg_ga4__events"]
    return Tables(site.rows, "'{}'".format, str, {name: name for name in names})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracking")
    plan = [
        {"event": "screen_view", "property": "app", "params": {"firebase_screen": "string"}},
        {"event": "share", "property": "app", "params": {"ga_session_id": "int"}},
    ]
    properties = [{"id": name, "export": folder / name} for name in ("web", "app")]
    site = Models(folder, ga4={"properties": properties, "tracking_plan": plan})
    web = [row for n in range(1, LAST + 1) for row in CHANGES.get(n, list)(web_day(n))]
    write_days(folder / "web", web)
    # Version 2 lacks an event from its first day, and from day 12 it is the only one.
    app = [row for n in range(1, 12) for row in app_day(n, "1")]
    app += [row for n in range(10, 71) for row in app_day(n, "2", ["screen_view"])]
    write_days(folder / "app", app)
    return site.load(on(1), on(70))


@pytest.fixture(scope="module")
def days(site):
    return Days(tables_of(site), [on(n) for n in range(1, LAST + 1)])


@pytest.mark.parametrize(
    ("day", "is_urgent", "texts"),
    [
        (
            9,
            True,
            ["Chrome: purchase has become Purchase: 12 events have the new name, and 0 the old."],
        ),
        (10, False, ["add_to_cart has become basket: 40 events have the new name, and 0 the old."]),
        (14, True, ["Safari: 12 of 12 purchases have no value; usually 0."]),
        (
            15,
            False,
            [
                "colour has become color in 40 of 40 add_to_cart events.",
                "size has become sz in 40 of 40 add_to_cart events.",
            ],
        ),
        (20, False, ["size is a string, and no longer a number, in 40 of 40 add_to_cart events."]),
        (21, False, ["Safari: 0 visitors, where about 40 were expected; its tag may be gone."]),
    ],
)
def test_a_break_is_the_first_finding_of_its_day(days, day, is_urgent, texts):
    found = days.explain("web", on(day))
    assert [(each.text, each.is_urgent) for each in found] == [(text, is_urgent) for text in texts]


def test_no_other_day_fails_a_test(site):
    def failing(test):
        return {row["failed_on"] for row in site.failures(test) if row["property_id"] == "web"}

    assert failing("conversion_tracking_broken") == {on(9), on(14)}
    assert failing("tracking_broken") == {on(10), on(15), on(20), on(21)}


def test_real_change_and_late_data_are_told_from_tracking(days):
    [email] = days.explain("web", on(22), "sessions")
    assert (email.kind, email.text) == (
        "change",
        "Channel Email: sessions 0 (-100%), against 40 expected from the rest of the day.",
    )
    [late] = days.explain("web", on(23))
    assert (late.kind, late.observed) == ("late", 9)
    [half] = days.explain("web", on(24), "sessions")
    assert (half.kind, half.dimension, half.observed, half.expected) == ("change", "all", 40, 80)
    assert days.explain("web", on(LAST)) == []


def test_a_metric_picks_the_breaks_that_bear_on_it(days):
    assert [each.params for each in days.explain("web", on(14), "revenue")] == [["value"]]
    assert days.explain("web", on(14), "sessions") == []
    assert [each.events for each in days.explain("web", on(10), "add_to_cart")] == [["add_to_cart"]]
    with pytest.raises(BadInput, match="Did you mean revenue"):
        days.refuse_unknown("revenu")


def test_a_new_version_is_held_to_the_old_and_a_break_that_lasts_stays_one(site):
    sql = "select event_date, segment from fct_tracking_breaks where kind = 'vanished'"
    found = dict(values(site, f"{sql} and property_id = 'app' and event_name = 'share'"))
    # The last week that had it on every day ended on day 11, and is remembered for 56 days more.
    assert sorted(found) == [on(n) for n in range(10, 69)]
    assert found[on(10)] == "2"


def test_the_plan_needs_no_history_and_misses_an_event_after_a_week(site, days):
    assert [each.text for each, _ in days.breaks("app", on(1))] == [
        "30 of 30 screen_view events lack firebase_screen as a string,"
        " which the tracking plan requires."
    ]
    sql = "select min(event_date), max(param) from int_tracking__plan_faults"
    assert values(site, f"{sql} where event_name = 'share'") == [(on(18), "")]


def test_a_first_plan_is_valid_settings(site):
    plan = first_plan(tables_of(site), site.settings.ga4, [on(n) for n in range(1, 9)])
    ga4 = Ga4Settings(properties=[{"id": "web"}, {"id": "app"}], tracking_plan=plan)
    assert {each.event: each.params for each in ga4.tracking_plan if each.property == "web"} == {
        "add_to_cart": {"colour": "string", "ga_session_id": "number", "size": "number"},
        "page_view": {"ga_session_id": "number", "page_location": "string"},
        "purchase": {"ga_session_id": "number"},
    }
    with pytest.raises(ValueError, match="wbe is no property"):
        Ga4Settings(tracking_plan=[{"event": "purchase", "property": "wbe"}])


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    columns = [{"name": "colur"}, {"name": "label", "type": "int"}, {"name": "colour"}]
    site = Models(tmp_path_factory.mktemp("untidy"), ga4={"custom_columns": columns})
    at = f"{on(1)} 10:00"
    rows = [event(f"clicked_{n}", at) for n in range(600)]
    rows += [event("search", at, **{f"key_{n}": "secret"}) for n in range(150)]
    rows += [event("tap", at, colour=each, label="a") for each in ("secret", "undefined", 1, 1.5)]
    for n in range(12):
        own = {"device": f"buyer{n}"}
        rows.append(page_view(at, "/?utm_source=pay.shop.example&utm_medium=referral", **own))
        rows.append(event("view_item", at, items=[item(f"v{n}", item_name=f"hat {n}")], **own))
        rows.append(
            purchase(
                at, n * "x" + "y", 5.0, items=[item(f"p{n}", 5.0, item_name=f"hat {n}")], **own
            )
        )
    write_days(site.export, rows)
    return site.load(on(1), on(1))


def test_the_catalogue_counts_types_stays_small_and_holds_no_value(untidy):
    sql = (
        "select events, filled_events, string_events, int_events, float_events from fct_param_daily"
    )
    assert values(untidy, f"{sql} where param = 'colour'") == [(4, 3, 1, 1, 1)]
    sql = "select count(distinct event_name), sum(events) from fct_event_daily"
    assert values(untidy, sql) == [(501, 600 + 150 + 4 + 36)]
    sql = "select count(*), sum(events) from fct_param_daily where event_name = 'search'"
    assert values(untidy, sql) == [(101, 300)]
    assert "secret" not in str(untidy.rows("from int_tracking__counts"))


def test_advice_names_the_setting_that_mends_each_fault(untidy):
    assert list(advice_from(tables_of(untidy), untidy.settings.ga4, [on(1)])) == [
        '12 sessions in 1 day(s) are referrals from your own site. Add ["pay.shop.example"] to'
        " ga4.own_domains.",
        "The column colur is null in every row of 1 day(s). Events have the param colour."
        " Check its name and scope in ga4.custom_columns.",
        "The column label is null in every row of 1 day(s). The param is sent, but is no int."
        " Change its type in ga4.custom_columns.",
        "12 of 12 bought items were never viewed under the same item_id. By name, 12 of them were."
        " Set ga4.item_key to [item_name].",
    ]


def test_a_tidy_site_gets_no_advice(site):
    assert list(advice_from(tables_of(site), site.settings.ga4, [on(1)])) == []


@pytest.mark.parametrize("day", [on(18), on(68)])
def test_a_day_is_the_same_from_only_the_days_that_its_models_declare(site, day):
    for name in ("int_tracking__rates", "int_tracking__plan_faults"):
        its_rows = f"where event_date = '{day}' order by all"
        whole = site.rows(f"from {name} {its_rows}")
        assert whole
        assert site.rows(f"from ({site.sql_on(name, day)}\n) {its_rows}") == whole


def test_a_shift_between_platforms_is_no_change_of_type(tmp_path):
    site = Models(tmp_path)
    rows = [
        event("tap", f"{on(day)} 10:00", device=f"{size}-{n}", stream=stream, size=size)
        for day in range(1, 9)
        for stream, size, taps in [
            (WEB, "L", 40 if day < 8 else 10),
            (APP, 1, 10 if day < 8 else 40),
        ]
        for n in range(taps)
    ]
    write_days(site.export, rows)
    assert site.load(on(1), on(8)).rows("from fct_tracking_breaks where param != ''") == []


def test_another_format_has_types_by_what_its_values_look_like(tmp_path):
    site = Models(tmp_path, ga4={"properties": [{"id": "own", **COLLECTOR}]})
    params = [{"size": each} for each in (1, 2, 2.5, "XL", "")]
    hits = [
        hit("one", f"{on(2)} 10:0{n}:00", properties=json.dumps(each))
        for n, each in enumerate(params)
    ]
    (site.export / "hits.json").write_text("\n".join(json.dumps(e, default=str) for e in hits))
    sql = "select events, string_events, int_events, float_events from fct_param_daily"
    assert values(site.load(on(1), on(3)), f"{sql} where param = 'size'") == [(5, 1, 2, 1)]
