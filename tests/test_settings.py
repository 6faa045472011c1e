"""The settings and the source categories, as people write and save them."""

import json
import re
from datetime import date
from pathlib import Path

import jsonschema
import pytest
import yaml

from latehits.errors import BadInput
from latehits.project.source_categories import merged_seed
from latehits.resources import resource
from latehits.settings import Settings, find_settings, load_settings
from latehits.settings.ga4 import SourceCategories
from latehits.settings.schema import SCHEMA_FILE, settings_schema

SHIPPED = resource("include") / "latehits.yml"
PLAIN = """\
ga4:
  export: café
  lookback_days: 5
  conversion_events: [no, 1.10]
  own_domains: [Example.COM]
  properties:
    - {id: 0123, timezone: america/new york, start_date: 20240131}
  freshness:
alerts:
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        file = tmp_path / "latehits.yml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(file)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_values_are_read_as_they_were_meant_however_the_file_was_saved(
    load, tmp_path, encoding, line_end
):
    ga4 = load(PLAIN.replace("\n", line_end).encode(encoding)).ga4
    (own,) = ga4.properties
    assert (own.id, own.timezone, own.start_date) == ("0123", "America/New_York", date(2024, 1, 31))
    assert (ga4.export, ga4.lookback_days, ga4.freshness.wait_hours) == (tmp_path / "café", 5, 8)
    assert (ga4.conversion_events, ga4.own_domains) == (["no", "1.10"], ["example.com"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ga4: {lookbak_days: 1, Export: x}", "ga4: .*mean lookback_days.*mean export"),
        ("lookback_days: 1", "Indent it under ga4 or telemetry"),
        (
            "ga4: {lookback_days: three}",
            "ga4.lookback_days: should be a valid integer, not 'three'",
        ),
        ("ga4: {lookback_days: -1}", "greater than or equal to 0"),
        ("ga4: {thresholds: {band_high: '2,5'}}", "band_high: should be a valid number"),
        ("ga4: {conversion_events: purchase}", r"Write it as \[a, b\]"),
        ("ga4: {conversion_events: ['purchase, sign_up']}", r"as \[purchase, sign_up\]"),
        ("ga4: {own_domains: [a.com;b.com]}", r"as \[a.com, b.com\]"),
        ("ga4: {own_domains: ['https://a.com/']}", "a host name alone"),
        ("ga4: {exclude_events: [\u201cscroll\u201d]}", "curly quotes"),
        ("ga4: {export: ''}", "ga4.export: is empty"),
        ("ga4: {export: [a]}", "ga4.export: must be one value"),
        ("ga4: {export: ~no-such-user/x}", "cannot be reached"),
        ("ga4: {export: " + "x" * 300 + "}", "cannot be reached"),
        ("duckdb: {path: latehits.yml/w.duckdb}", "cannot be reached: Not a directory"),
        ("duckdb: {path: .}", "is a folder"),
        ("duckdb: {path: Temp.duckdb}", "DuckDB reserves the name"),
        ("duckdb: {path: 'a#b/w.duckdb'}", "dbt cannot open"),
        ("ga4: {properties: []}", "ga4.properties: is empty"),
        ("ga4: {properties: [{id: a}, {id: a}]}", "used 2 times"),
        ("ga4: {properties: [{start_date: 01/02/2024}]}", "Write the year first"),
        ("ga4: {properties: [{timezone: Pacific}]}", "America/Los_Angeles"),
        ("ga4: {schedule: none}", "or null"),
        ("ga4: {bot_rules: [{browser: '(?!x)'}]}", "not an RE2"),
        ("bigquery: {dataset: x}", "bigquery.project: is required"),
        ("ga4:\n  lookback_days = 5", "must be a block"),
        ("ga4:\n  export: a\nga4:\n  export: b", "ga4 is given twice"),
        ("ga4:\n\texport: a", "not tabs"),
        ("ga4:\n  schedule: */5 * * * *", "single quotes"),
        ("ga4: {lookback_days: !!int x}", "not valid YAML"),
        ("- ga4", "must hold `key: value` lines"),
        ("ga4: {export: café}".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_fix(load, content, message):
    with pytest.raises(BadInput, match=message):
        load(content)


def test_the_environment_overrides_the_file_unless_it_is_empty(load, monkeypatch):
    monkeypatch.setenv("LATEHITS_GA4__LOOKBACK_DAYS", "7\r")
    monkeypatch.setenv("LATEHITS_GA4__OWN_DOMAINS", "[a.com, b.com]")
    monkeypatch.setenv("LATEHITS_GA4__FRESHNESS__PAGE_AFTER_HOURS", "null")
    monkeypatch.setenv("LATEHITS_GA4__SCHEDULE", "")
    monkeypatch.setenv("LATEHITS_BIGQUERY__PROJECT", "")
    settings = load(PLAIN)
    assert (settings.ga4.lookback_days, settings.ga4.own_domains) == (7, ["a.com", "b.com"])
    assert settings.ga4.freshness.page_after_hours is None
    assert (settings.ga4.schedule, settings.bigquery) == ("0 6 * * *", None)
    assert load_settings(None, {"ga4": {"lookback_days": 9}}).ga4.lookback_days == 9


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("LATEHITS_GA4__LOOKBACK", "1", r"(?s)LATEHITS_\* variables.*mean lookback_days"),
        ("LATEHITS_GA4__OWN_DOMAINS", "[a.com", "LATEHITS_GA4__OWN_DOMAINS is not valid YAML"),
        ("LATEHITS_GA4__PROPERTIES__0__ID", "a", "must be a list"),
        ("LATEHITS_GA4", "on", "must be a block"),
    ],
)
def test_a_bad_variable_is_named(load, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=message):
        load(PLAIN)


def test_the_file_is_the_one_that_is_named_else_the_one_in_the_project(tmp_path, monkeypatch):
    assert find_settings(tmp_path) is None
    assert find_settings(SHIPPED.parents[1]) == SHIPPED
    monkeypatch.setenv("LATEHITS_CONFIG", "~/mine.yml")
    assert find_settings(SHIPPED.parents[1]) == Path.home() / "mine.yml"


def test_plain_dbt_has_the_same_defaults():
    project = yaml.safe_load((resource("dbt") / "dbt_project.yml").read_bytes())
    ga4 = load_settings(None).ga4
    ours = ga4.dbt_vars() | {"properties": [{"id": each.id} for each in ga4.properties]}
    assert ours == project["vars"]["latehits_defaults"]


def test_a_default_list_can_be_extended_and_trimmed(load):
    text = """
    ga4:
      payment_providers: {add: [Pay.example], remove: [Shop.app]}
      click_ids: {remove: [epik]}
      internal_rules: {add: [{param.debug_mode: 1}]}
    """
    ga4, default = load(text).ga4, load_settings(None).ga4
    assert {*ga4.payment_providers} ^ {*default.payment_providers} == {"pay.example", "shop.app"}
    assert [each.param for each in default.click_ids if each not in ga4.click_ids] == ["epik"]
    assert ga4.internal_rules == [{"traffic_type": "internal"}, {"param.debug_mode": "1"}]
    jsonschema.validate(yaml.safe_load(text), settings_schema())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("payment_providers: {remove: [pay.example]}", "not in the default list"),
        ("payment_providers: {plus: [pay.example]}", "write a list, or {add"),
        ("payment_providers: {add: pay.example}", "write a list, or {add"),
        ("bot_rules: [{debug_mode: '1'}]", "For a param, write param.debug_mode"),
    ],
)
def test_a_slip_in_a_list_or_a_rule_is_named(load, line, message):
    with pytest.raises(BadInput, match=message):
        load(f"ga4:\n  {line}")


def test_levels_take_the_names_of_checks_that_are_now_part_of_another_test(load):
    names = "not_null_fct_sessions_channel: warn, unique_fct_content_events_event_key: page"
    assert load(f"ga4: {{test_levels: {{{names}}}}}").ga4.test_levels == {
        "unique_fct_sessions_session_key": "warn"
    }


def test_the_shipped_schema_is_current():
    shipped = json.loads(SHIPPED.with_name(SCHEMA_FILE).read_bytes())
    assert shipped == settings_schema(), "Renew it as latehits/settings/schema.py says."


def test_latehits_and_the_schema_accept_every_example_in_the_shipped_file(load):
    text = re.sub(r"(?m)^( *)# (?= *(?:- |[a-z_]+:(?: |$)))", r"\1", SHIPPED.read_text())
    assert load(text).model_fields_set >= set(Settings.model_fields) - {"compiled_dir"}
    jsonschema.validate(yaml.load(text, _AsAnEditor), settings_schema())


def test_the_schema_takes_what_latehits_takes_and_flags_a_slip():
    schema = jsonschema.Draft202012Validator(settings_schema())
    assert schema.is_valid(
        {"ga4": {"properties": [{"id": 12, "start_date": 20240131}]}, "alerts": None}
    )
    assert schema.is_valid({"telemetry": {"metrics": [{"name": "battery"}]}})
    assert not schema.is_valid({"ga4": {"lookbak_days": 3}})
    assert not schema.is_valid({"ga4": {"lookback_days": -3}})


def test_the_manual_lists_every_key():
    manual = (resource("dbt").parent / "docs" / "settings.md").read_text()
    schema = settings_schema()
    keys = {key for block in [schema, *schema["$defs"].values()] for key in block["properties"]}
    assert {key for key in keys if not re.search(rf"[`.]{key}[`.]", manual)} == set()


class _AsAnEditor(yaml.SafeLoader):
    """YAML 1.2 has no dates."""


_AsAnEditor.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def seed_with(folder, content, replace=False):
    file = folder / "sources.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    built_in = b"source,category\nbing,search\nx.com,social\n"
    return merged_seed(built_in, SourceCategories(file=file, replace=replace)).decode().splitlines()


@pytest.mark.parametrize(
    "saved",
    [
        "source,category\nx.com,none\nmünchen tv,video",
        "\ufeffSource;Category\r\nX.com;None\r\n;\r\nMünchen TV;Video\r\n\r\n",
        "sep=;\nOur sources\n\ncategory;note;source\nnone;a, b;x.com\nvideo;;münchen\xa0tv\xa0\n",
        'Source\tSource category\r"x.com"\tnone\rmünchen tv\tSOURCE_CATEGORY_VIDEO\r',
        'source, category\nx.com, "none"\nsource, category\nmünchen tv, video\nx.com, none\n',
    ],
)
def test_source_categories_are_read_however_a_spreadsheet_saved_them(tmp_path, saved):
    own = ["münchen tv,video", "x.com,none"]
    assert seed_with(tmp_path, saved) == ["source,category", "bing,search", *own]
    assert seed_with(tmp_path, saved, replace=True) == ["source,category", *own]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("a.com,search", "Start the file with `source,category`"),
        ("source,category\n", "lists no source"),
        ("source,category\n,search", "line 2: it has no source"),
        ("source,category\na.com,serch", "line 2: .* Did you mean search"),
        ("source,category\na.com,search\nA.com,video", "line 3: a.com is already search"),
        ("source,category\nhttps://a.com/,search", "Write the domain alone"),
        (b"PK\x03\x04\x00\x00", "Save it as 'CSV UTF-8'"),
    ],
)
def test_a_fault_in_the_source_categories_is_named_with_its_fix(tmp_path, saved, message):
    with pytest.raises(BadInput, match=message):
        seed_with(tmp_path, saved)
