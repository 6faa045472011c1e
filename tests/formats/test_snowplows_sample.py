"""The test data of dbt-snowplow-web 0.15.2. LATEHITS_REAL_SNOWPLOW names its folder."""

import os
import shutil
from pathlib import Path

import pytest

from tests.models.building import values
from tests.support.models import Models

FOLDER = Path(os.environ.get("LATEHITS_REAL_SNOWPLOW", ""))
pytestmark = pytest.mark.skipif(not FOLDER.name, reason="LATEHITS_REAL_SNOWPLOW is not set")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Models(tmp_path_factory.mktemp("sample"), ga4={"properties": [{"format": "snowplow"}]})
    shutil.copy(FOLDER / "snowplow_web_events.csv", site.export)
    return site.load("2020-07-03", "2021-03-14")


def test_the_page_views_are_snowplows_and_six_more(site):
    ours = """
        select event_id, tracker_session_id, user_id, engaged_seconds
        from fct_pageviews
        join (select event_key, event_id, tracker_session_id, user_id, page_view_id
            from stg_arrivals__events) using (event_key)
        left join (
            select page_view_id, tracker_session_id,
                coalesce(sum(engagement_time_msec), 0) // 1000 as engaged_seconds
            from stg_arrivals__events where left_out is null group by all
        ) using (page_view_id, tracker_session_id)
    """
    theirs = f"""
        select event_id, domain_sessionid, user_id, engaged_time_in_s
        from '{FOLDER}/snowplow_web_page_views_expected.csv'
    """
    assert values(site, f"{theirs} except {ours}") == []
    # The sample names each case in its user id.
    assert values(site, f"select user_id from ({ours} except {theirs}) order by 1") == [
        "NULL page_view_id",
        "Unexpired session",
        "dupe: page_view_id different derived_tstamp",
        "late arriving: device created/sent >3 days",
        "long session",
        "long session",
    ]


def test_the_sessions_differ_only_by_the_documented_rules(site):
    compared = values(
        site,
        f"""
        select left(domain_sessionid, 8), count(*), sum(pageviews) - page_views,
            sum(events) - total_events, sum(engagement_time_msec) // 1000 - engaged_time_in_s
        from '{FOLDER}/snowplow_web_sessions_expected.csv'
        join fct_sessions on tracker_session_id = domain_sessionid
        group by domain_sessionid, page_views, total_events, engaged_time_in_s
        order by all
        """,
    )
    assert len(compared) == 18
    assert [each for each in compared if each[1:] != (1, 0, 0, 0)] == [
        *[("0b0c7bb5", 1, -1, 0, 0)] * 2,  # Stray pings.
        ("0b5d421a", 1, -1, 0, 0),
        ("2bfc2c76", 10, 2, 8, 0),  # Over three days long.
        ("540b6c4f", 3, 0, 0, 0),  # Three devices.
        ("76053423", 1, 1, 0, 0),  # Two views with one id.
        ("d21c000a", 2, 1, 1, 0),  # Back after eight months.
    ]
