"""dim_users adds up months, each of which has a row for each of a user's devices."""

from tests.models.building import at, modelled, on
from tests.support.events import page_view, purchase

EMAIL = {"source": "list", "medium": "email"}
PLAN = {"custom_columns": [{"name": "plan", "scope": "user"}]}


def test_first_and_latest_values_are_found_across_devices_and_months(tmp_path):
    def visit(number, device, plan=None, **more):
        properties = {"plan": plan} if plan else {}
        return page_view(
            at(number),
            device=device,
            session=number,
            user="ada",
            user_properties=properties,
            **more,
        )

    # March has 31 days, so day 32 is in April, and day 62 in May.
    rows = [
        visit(30, "tablet", **EMAIL),
        visit(31, "phone", "free"),
        visit(32, "phone", "trial", traffic_type="internal"),
        purchase(at(32, "10:01:00"), "A", 1.0, device="phone", session=32, user="ada"),
        visit(33, "laptop", "paid"),
        visit(62, "tablet"),
        purchase(at(62, "10:01:00"), "B", 2.0, device="tablet", session=62, user="ada"),
    ]
    assert modelled(tmp_path, rows, ga4=PLAN).rows(
        "select devices, sessions, first_seen_date, last_seen_date, first_source, plan,"
        " revenue_usd, internal_revenue_usd, is_internal from dim_users"
    ) == [
        {
            "devices": 3,
            "sessions": 5,
            "first_seen_date": on(30),
            "last_seen_date": on(62),
            "first_source": "list",
            "plan": "paid",
            "revenue_usd": 3,
            "internal_revenue_usd": 1,
            "is_internal": True,
        }
    ]
