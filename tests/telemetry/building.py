"""Building telemetry whole, in part, or with a failure at a chosen statement."""

import os
import re
from contextlib import contextmanager
from unittest.mock import patch

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt_common.exceptions import DbtDatabaseError

from latehits.project import runner
from latehits.project.dbt_side import commands
from tests.support.records import CASE_SETTINGS, day, write_days
from tests.support.site import Site


def telemetry_site(folder, rows=(), custom_models=None, **settings):
    site = Site(
        folder, name="telemetry", telemetry=CASE_SETTINGS | settings, custom_models=custom_models
    )
    write_days(site.export, rows)
    return site


def build(site, first, last, *models):
    """These models and those after them. By default, all."""
    site.reprocess(day(first), day(last), select=",".join(models), batch_days=366)


def values(site, sql):
    return [tuple(row.values()) for row in site.rows(sql)]


@contextmanager
def statements(failing=None):
    """Collects the SQL that dbt sends. A statement that matches `failing` fails instead."""
    sent, send = [], DuckDBConnectionManager.add_query

    def add_query(self, sql, *arguments, **options):
        if failing and re.search(failing, sql, re.IGNORECASE):
            raise DbtDatabaseError("The warehouse went away.")
        sent.append(sql)
        return send(self, sql, *arguments, **options)

    def in_this_process(settings, request, env, listeners=None):
        with patch.dict(os.environ, env):
            return getattr(commands, request.pop("command"))(lambda *_: None, **request)

    with (
        patch.object(DuckDBConnectionManager, "add_query", add_query),
        patch.object(runner, "ask_dbt", in_this_process),
    ):
        yield sent
