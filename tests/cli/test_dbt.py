"""`latehits dbt` and `latehits docs`."""

import json

import pytest

from tests.support.events import page_view, write_days
from tests.support.site import Site

from .browser import opened
from .calling import call, latehits


def test_dbt_gets_the_settings_and_the_dates_and_builds_nothing(tmp_path):
    site = Site(tmp_path)
    write_days(site.export, [page_view(f"2024-03-0{n} 10:00") for n in (1, 2, 3)])
    shown = call(
        site,
        *["dbt", "show", "--select", "stg_ga4__events", "--output", "json", "--quiet"],
        *["--vars", "{start_date: 20240302, end_date: 2024-03-03}"],
    )
    assert shown.status == 0, shown.out + shown.err
    days = sorted(row["event_date"] for row in json.loads(shown.out)["show"])
    assert days == ["2024-03-02", "2024-03-03"]
    assert site.rows("show tables") == []


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        *[
            ([word], "latehits reprocess")
            for word in ("run", "build", "seed", "test", "run-operation")
        ],
        (["--debug", "run"], "Name a dbt command first"),
        ([], "Name a dbt command first"),
        (["source"], "source freshness"),
        (["docs", "serve"], "latehits docs"),
        (["test"], "latehits test"),
        (["debug"], "latehits doctor"),
        (["ls", "--project-dir=elsewhere"], "Drop --project-dir"),
        (["ls", "--vars", "start_date"], "Write --vars as"),
        (["ls", "--vars", "{end_date: 01/02/2024}"], "Write the year first"),
        (["ls", "--no-such-flag"], "dbt refuses these arguments"),
    ],
)
def test_what_would_write_or_cannot_work_is_refused_with_the_way_to_do_it(tmp_path, arguments, fix):
    site = Site(tmp_path)
    called = latehits("dbt", *arguments, "--config", site.config)
    assert called.status == 2
    assert fix in called.err
    assert not site.warehouse.exists()


def test_the_docs_open_before_anything_is_built_and_call_nobody(tmp_path):
    site = Site(tmp_path)
    called = latehits("docs", "--config", site.config, "--output", tmp_path / "site")
    assert called.status == 0, called.err
    assert not site.warehouse.exists()
    page = (tmp_path / "site/index.html").read_text()
    manifest, _ = json.JSONDecoder().raw_decode(
        page,
        page.index('{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest'),
    )
    sql = [
        each["compiled_code"]
        for each in manifest["nodes"].values()
        if each["resource_type"] == "model"
    ]
    assert len(sql) > 15
    assert all("select" in each and "{{" not in each for each in sql)
    assert "# latehits" in manifest["docs"]["doc.latehits.__overview__"]["block_contents"]
    with opened(tmp_path / "site/index.html", "#!/model/model.latehits.fct_sessions") as seen:
        seen.page.get_by_text("last_non_direct_channel", exact=True).first.wait_for()
        seen.page.wait_for_load_state("networkidle")
        assert [url for url in seen.requests if not url.startswith(("file:", "data:"))] == []
