"""The feeds' staging on the stand-in, as one source is restated and another expires."""

from dataclasses import replace

import duckdb
import pyarrow as pa
import pytest

from latehits.dates import DateRange
from latehits.plan.request import Request
from latehits.run.caller import Caller
from latehits.run.run import Run
from tests.marts import world
from tests.models.building import at, on
from tests.support.events import page_view, write_days

from . import rules
from .engines import copy_shards
from .path_support import site_on
from .standin.arrow import table_from_arrow

FEEDS = ["stg_spend", "stg_ad_clicks", "stg_rates", "stg_ga4__user_exports"]


@pytest.mark.slow
def test_each_feed_loads_and_keeps_what_has_expired(standin, monkeypatch, tmp_path):
    ga4 = {"marts": {"user_exports": True}, "spend": world.SOURCES, "rates": "rates.csv"}
    site, catalog = site_on(standin, monkeypatch, tmp_path, ga4=ga4), standin.catalog
    write_days(site.export, [page_view(at(28))])
    copy_shards(site.export, standin)
    users = pa.table({"user_id": ["ann"]})
    catalog.create(table_from_arrow("acme.analytics.users_20240328", users))
    (tmp_path / "spend.csv").write_text(world.SPEND)
    (tmp_path / "rates.csv").write_text(f"Date,USD\n{on(28)},1.25\n")
    world.create_tables(tmp_path / "ads_here.duckdb")
    catalog.add_dataset("acme.ads")
    with duckdb.connect(tmp_path / "ads_here.duckdb") as database:
        for name in world.TABLES:
            rows = database.sql(f"from ads.{name}").to_arrow_table()
            catalog.create(table_from_arrow(f"acme.ads.{name}", rows))
    pipeline = replace(site.pipeline(), part=lambda g: g.only(["stg_ga4__events", *FEEDS]))

    def column(table, name):
        return sorted(row[name] for row in catalog.table(f"acme.latehits.{table}").rows)

    def costs_after(run_id, **options):
        request = Request(DateRange(on(27), on(28)), **options)
        Run(pipeline, request, Caller(run_id, "test")).carry_out()
        return column("stg_spend", "cost")

    # 0.3 is the flyers and 2 is Google Ads. The rest are the rows of the file.
    assert costs_after("first") == [0.3, 1.25, 2, 3.5, 8, 10]
    catalog.table("acme.ads.print").rows = []
    (tmp_path / "spend.csv").write_text(world.SPEND.replace("10.00", "11.00"))
    assert costs_after("second", only_outstanding=True) == [0.3, 1.25, 2, 3.5, 8, 11]

    assert set(column("stg_ad_clicks", "gclid")) == {"Click-1"}
    assert 1.25 in column("stg_rates", "rate")
    assert len(catalog.table("acme.latehits.stg_ga4__user_exports").rows) == 1
    jobs = standin.jobs
    assert rules.refused(jobs) + rules.too_complex(jobs) + rules.unpruned(jobs) == []
