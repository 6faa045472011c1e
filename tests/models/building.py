"""Building rows into a warehouse, and reading single cases back."""

import shutil
from dataclasses import replace
from datetime import datetime, timedelta

from latehits.dates import DateRange
from latehits.plan.batches import Batch
from latehits.plan.planning import plan_batch
from latehits.plan.request import Request
from tests.support.events import write_days
from tests.support.models import Models
from tests.support.site import Site


def at(day, time="10:00:00"):
    """A moment on the given day, where day 1 is 2024-03-01."""
    return datetime.fromisoformat(f"2024-03-01 {time}") + timedelta(days=day - 1)


def on(day):
    return at(day).date()


def modelled(folder, rows, **settings):
    """The models over `rows`, with no dbt and no run."""
    models = Models(folder, **settings)
    return models.load(*write_days(models.export, rows))


def build(folder, rows, **settings):
    """A site that has loaded `rows` in one batch. It takes ten times as long as `modelled`."""
    site = Site(folder, **settings)
    site.reprocess(*write_days(site.export, rows), batch_days=366)
    return site


def copy_of(site, folder, **settings):
    """A site with the same export and warehouse, for a test to change."""
    shutil.copytree(site.folder, folder, dirs_exist_ok=True)
    return Site(folder, **settings)


def staging_of(pipeline):
    """Without the later models, which take most of a build's time."""
    return replace(pipeline, part=lambda whole: whole.only(["stg_ga4__events"]))


def planned(site, first, last, **request):
    """What one batch of these days would write. Builds nothing."""
    dates = DateRange(on(first), on(last))
    return plan_batch(site.state(), Batch(Request(dates, **request), dates))


def values(site, sql):
    """A query's rows as tuples, or as bare values where it has one column."""
    rows = [tuple(row.values()) for row in site.rows(sql)]
    return [row if len(row) > 1 else row[0] for row in rows]


def contents(site, tables):
    return {name: site.rows(f"select * from {name} order by all") for name in tables}


def of_device(site, device, table, columns, order="event_at"):
    return values(
        site, f"select {columns} from {table} where user_pseudo_id = '{device}' order by {order}"
    )


def sessions(site, device, columns):
    return of_device(site, device, "fct_sessions", columns, "session_started_at")


def staged(site, device, columns):
    return of_device(site, device, "stg_ga4__events", columns)
