"""A preview and an erasure with real dbt, against the stand-in."""

import pytest

from tests.cli.calling import call
from tests.erase_and_preview.shop import ANN, ROWS
from tests.models.building import on
from tests.support.events import write_days
from tests.support.site import Site

from . import rules
from .engines import bigquery_tables, copy_shards, differences, duckdb_tables
from .path_support import site_on


@pytest.mark.slow
def test_both_do_on_bigquery_what_they_do_on_duckdb(standin, monkeypatch, tmp_path):
    site, twin = site_on(standin, monkeypatch, tmp_path / "google"), Site(tmp_path / "embedded")
    write_days(twin.export, ROWS)
    copy_shards(twin.export, standin)
    for each in (site, twin):
        each.reprocess(on(1), on(4))

    ids = tmp_path / "ids.csv"
    ids.write_text("\n".join(["user_id", ANN, *(f"secret-{n}" for n in range(20))]))
    first_job = len(standin.jobs)
    for each in (site, twin):
        called = call(each, "erase", "--file", ids, "--yes")
        assert called.status == 0, called.err
    jobs = standin.jobs[first_job:]
    assert rules.shards_read(jobs) == {}

    erased = bigquery_tables(standin, ops=True)
    assert [name for name, rows in erased.items() if "secret" in str(rows)] == []
    assert [each.name for each in standin.catalog.tables("acme.latehits_ops")] == ["ops_erasures"]
    assert differences(bigquery_tables(standin), duckdb_tables(twin.warehouse)) == {}

    # It reads the shards, which still have the user, and finds that nothing would change.
    lease = site.pipeline().warehouse.lease("ga4")
    assert lease.try_acquire()
    preview = call(site, "reprocess", on(1), on(4), "--preview")
    lease.release()
    assert preview.status == 0, preview.err
    lines = [line.split() for line in preview.out.splitlines()]
    assert ["stg_ga4__events", "0", "0", "0"] in lines
    assert ["All", "channels", "4", "1", "30.00"] in lines
    assert "no event of these days is named sign_up" in preview.out
    assert "Billed: " in preview.out
    assert differences(bigquery_tables(standin, ops=True), erased) == {}
    assert [name for name in standin.catalog.datasets if "preview" in name] == []
    assert [job.sql for job in standin.jobs if "secret" in f"{job.sql} {job.labels}"] == []
    assert rules.refused(jobs) + rules.too_complex(jobs) + rules.unpruned(jobs) == []
