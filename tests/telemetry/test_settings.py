import pytest
import yaml

from latehits.errors import BadInput
from latehits.settings import load_settings


@pytest.fixture
def load(tmp_path):
    def load(**block):
        (tmp_path / "latehits.yml").write_text(yaml.safe_dump({"telemetry": block}))
        return load_settings(tmp_path / "latehits.yml").telemetry

    return load


@pytest.mark.parametrize(
    ("metric", "path"),
    [
        ({"name": "BatteryPct"}, '$."BatteryPct"'),
        ({"name": "m", "path": "air.temp-c"}, '$."air"."temp-c"'),
        ({"name": "m", "path": "$.readings[0].value"}, '$."readings"[0]."value"'),
        ({"name": "m", "path": '$."a.b".c'}, '$."a.b"."c"'),
        ({"name": "m", "path": "[1]"}, "$[1]"),
    ],
)
def test_a_path_is_spelled_as_both_engines_read_it(load, metric, path):
    assert load(metrics=[metric]).dbt_vars()["metrics"][0]["path"] == path


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"metrics": [{"name": "m", "path": "readings[*]"}]}, "not a path to one value"),
        ({"metrics": [{"name": "m", "path": "a..b"}]}, "not a path to one value"),
        ({"metrics": [{"name": "m", "path": "$"}]}, "not a path to one value"),
        ({"metrics": [{"name": "m"}, {"name": "M"}]}, "the metric m is used 2 times"),
        ({"metrics": [{"name": "record_at"}]}, "already have a last_record_at"),
        ({"metrics": [{"name": "battery %"}]}, "letters, digits and _"),
        ({"columns": {"created": "ts"}}, "Did you mean created_at"),
        ({"columns": {"data": "a`; drop"}}, "the name of a top-level column"),
        ({"created_at_unit": "ms"}, "milliseconds"),
        ({"table": "iot.records"}, "project.dataset.table"),
    ],
)
def test_a_mistake_is_named(load, block, message):
    with pytest.raises(BadInput, match=message):
        load(**block)


def test_where_and_when_are_kept_from_dbt_so_that_they_make_no_day_stale(load):
    moved = load(folder="elsewhere", table="acme.iot.records", lookback_days=9, schedule=None)
    assert moved.dbt_vars() == load(folder="here").dbt_vars()
