"""Which days a folder of events holds, and what is said of one that is unfit."""

import gzip
import json

import pytest

from latehits.builtin.pipelines import builtin_pipeline
from latehits.cli.options import Target
from latehits.errors import BadInput
from latehits.settings import load_settings
from latehits.settings.formats import CollectorSettings, SnowplowSettings
from latehits.sources.event_files import EventFiles
from tests.formats.cases import DAY
from tests.formats.rows import event, tsv_line, write_json
from tests.models.building import at, on
from tests.support.site import Site

LINES = tsv_line(event("a", at(1))) + tsv_line(event("a", at(1), late=DAY))
HEADER = "\t".join(SnowplowSettings().layout.headerless_fields) + "\n"


def listed(folder, **settings):
    return EventFiles(folder, SnowplowSettings(**settings).layout).shards()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("part-00000", LINES.encode()),
        ("events.txt", LINES.replace("\n", "\r\n").encode("utf-8-sig")),
        ("events.tsv", gzip.compress(LINES.encode())),
        ("events.tsv", (HEADER + LINES).encode()),
        ("e.csv", b"EVENT_ID;COLLECTOR_TSTAMP\na;2024-03-01 10:00:00 UTC\nb;1709373600000\n"),
    ],
)
def test_a_file_is_known_by_its_content(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "_SUCCESS").touch()
    assert {day: shard.rows for day, shard in listed(tmp_path).items()} == {on(1): 1, on(2): 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES.replace("\t\n", "\n").encode(), "Expected Number of Columns: 131"),
        (LINES.encode("utf-16"), "Save it as UTF-8"),
        (b"event_id,collector_tstamp\na,01/03/2024\n", "has a time in collector_tstamp"),
        (gzip.compress(LINES.encode()) + gzip.compress(b"x" * 10**6) * 99, "a line over the limit"),
        (b"event_id,collector_tstamp\n" + b"x" * 3 * 10**6 + b",\n", "2 MB for CSV"),
        (gzip.compress(LINES.encode() * 99)[:-20], "ended before"),
        (b"\x1f\x8b\x08" + bytes(7) + b"\xff" * 99, "invalid block type"),
        (b'{"event_name": "page_view"}', "has no column collector_tstamp, event_id"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_unfit_file_is_named_with_its_cause(tmp_path, content, message):
    (tmp_path / "events.txt").write_bytes(content)
    with pytest.raises(BadInput, match=f"events.txt.*{message}"):
        listed(tmp_path)


def test_a_late_load_changes_only_its_own_day(tmp_path):
    rows = [event("a", at(1)), event("a", at(2))]
    write_json(tmp_path, rows)
    before = listed(tmp_path)
    write_json(tmp_path, [*rows, event("b", at(1), load_tstamp=at(5))])
    after = listed(tmp_path)
    assert [day for day in after if after[day].fingerprint != before[day].fingerprint] == [on(1)]
    assert list(listed(tmp_path, arrival_column="load_tstamp")) == [on(1), on(2), on(5)]


def test_a_mapped_column_that_is_missing_is_named(tmp_path):
    (tmp_path / "hits.csv").write_text("ts,event_name,device_id\n2024-03-01 10:00:00,a,b\n")
    layout = CollectorSettings(columns={"event_time": "ts", "url": "link"}).layout
    assert layout.lacking(EventFiles(tmp_path, layout).columns()).startswith(
        "has no column link (collector.columns.url). It has device_id, event_name, ts."
    )


def test_a_time_may_lie_in_json_or_in_one_of_several_columns(tmp_path):
    rows = [{"meta": {"at": "2024-03-01T10:00:00Z"}}, {"sent": 1709373600}]
    lines = (json.dumps({"event_name": "a", "device_id": "b", **row}) for row in rows)
    (tmp_path / "hits.json").write_text("\n".join(lines))
    layout = CollectorSettings(columns={"event_time": ["meta.at", "sent", "absent"]}).layout
    assert list(EventFiles(tmp_path, layout).shards()) == [on(1), on(2)]


@pytest.mark.parametrize(
    ("app_ids", "is_refused"), [(["a", "b"], True), ([], True), (["b"], False)]
)
def test_properties_share_a_source_only_for_different_apps(tmp_path, app_ids, is_refused):
    properties = [
        {"id": name, "format": "snowplow", "snowplow": {"app_ids": own}}
        for name, own in [("one", ["a"]), ("two", app_ids)]
    ]
    settings = load_settings(Site(tmp_path, ga4={"properties": properties}).config)
    if is_refused:
        with pytest.raises(BadInput, match="would both load"):
            builtin_pipeline("ga4", settings)
    else:
        assert len(builtin_pipeline("ga4", settings).properties) == 2


def test_a_key_or_a_flag_of_another_format_is_refused(tmp_path):
    site = Site(tmp_path, ga4={"properties": [{"max_days_late": 3}]})
    with pytest.raises(BadInput, match="max_days_late is not for the format ga4"):
        load_settings(site.config)
    site.configure(ga4={"properties": [{"format": "collector"}]})
    with pytest.raises(BadInput, match="default is collector"):
        Target(site.config, format="snowplow").pipeline()


@pytest.mark.slow
def test_snowplow_alone_needs_only_the_flag(tmp_path):
    site = Site(tmp_path)
    (site.export / "events.tsv").write_text(LINES)
    built = site.cli("reprocess", on(1), on(2), "--format", "snowplow")
    assert built.returncode == 0, built.stderr
    assert site.rows("select pageviews from fct_sessions") == [{"pageviews": 1}]
    assert "stg_ga4__events" not in site.tables()
    examined = site.cli("doctor", "--format", "snowplow")
    assert "has every column" in " ".join(examined.stdout.split())
    assert examined.returncode == 0, examined.stdout
