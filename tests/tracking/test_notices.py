"""Which failing checks are one cause."""

from types import SimpleNamespace

from latehits.alerts.notices import failed_checks
from latehits.facts import Check, Facts
from tests.models.building import on

VALUE, CART = ["urgent/value", "No value."], ["other/add_to_cart", "No cart."]


def check(test, day, *findings, level="warn"):
    own = {"property_id": "shop", "failing_rows": 1, "stored_in": "rows", "run_id": f"run {day}"}
    return Check(test=test, day=on(day), level=level, findings=list(findings), **own)


def notices(checks, run):
    found = failed_checks(SimpleNamespace(facts=Facts().after(checks)), run, found_by=run)
    return {each.cause: (each.level, each.advice.partition(" `")[0]) for each in found}


def test_what_breaks_on_one_day_is_one_cause_while_it_lasts():
    checks = [check("tracking_broken", 1, CART)]
    for day in (1, 2, 4):
        checks.append(check("conversion_tracking_broken", day, VALUE, level="page"))
        checks.append(check("purchases_without_amount", day, VALUE))
    for run in ("run 1", "run 2", "run 4"):
        assert notices(checks, run) == {f"tracking/shop/{on(1)}": ("page", "No value.")}


def test_a_later_break_and_one_that_returns_are_new_causes():
    checks = [check("tracking_broken", 1, VALUE), check("tracking_broken", 2, CART, VALUE)]
    checks.append(check("tracking_broken", 9, VALUE))
    assert notices(checks, "run 2") == {
        f"tracking/shop/{on(1)}": ("warn", "No value."),
        f"tracking/shop/{on(2)}": ("warn", "No cart."),
    }
    assert list(notices(checks, "run 9")) == [f"tracking/shop/{on(9)}"]


def test_any_other_test_keeps_its_cause_and_carries_the_top_finding():
    assert notices([check("too_few", 1, ["", "Email fell."])], "run 1") == {
        f"check/too_few/shop/{on(1)}": (
            "warn",
            "Failing rows: rows. Loading goes on. Top finding: Email fell.",
        )
    }
