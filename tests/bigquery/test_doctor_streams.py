"""`latehits doctor` on a tracker's table."""

import os
from unittest.mock import patch

import pytest

from latehits.cli.doctor.examination import examine
from latehits.settings import load_settings
from tests.formats import cases
from tests.formats.rows import loaded_table

from .path_support import site_on
from .standin.arrow import table_from_arrow


@pytest.mark.slow
def test_two_properties_on_one_table_have_their_models_and_cost_checked(
    standin, monkeypatch, tmp_path
):
    shared = {"format": "snowplow", "table": "acme.analytics.snow"}
    properties = [{"id": app, "snowplow": {"app_ids": [app]}, **shared} for app in ("web", "app")]
    standin.catalog.add_dataset("acme.analytics")
    rows = loaded_table(cases.SNOWPLOW_ROWS)
    standin.catalog.create(table_from_arrow(shared["table"], rows, "collector_tstamp"))
    site = site_on(standin, monkeypatch, tmp_path, ga4={"properties": properties})
    site.pipeline()

    with patch.dict(os.environ):
        found = {each.subject: each for each in examine(load_settings(site.config), ["ga4"])}

    assert [each for each in found.values() if each.level == "fail"] == []
    assert "accepts stg_snowplow__arrivals" in found["ga4 staging"].text
    assert "may bill about" in found["ga4 cost"].text
