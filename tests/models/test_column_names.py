"""No name that is accepted for a custom column changes any other result."""

import re

import pytest

from latehits.builtin.pipelines import builtin_pipeline
from latehits.errors import BadInput
from latehits.resources import resource
from latehits.settings import load_settings
from tests.models.building import modelled
from tests.support import cases, wild
from tests.support.site import Site

# Aliases, CTEs, whatever is qualified or qualifies, and the variables of lambdas.
NAMED = r"\bas (\w+)|(\w+) as [({]|\b(\w+)\.(\w+)|lambda (\w+)"
OF_THE_ENGINES = {"rowid", "filename", "param", "item", "offset", "select", "row", "struct"}
ROWS = cases.on_devices(wild.CASES | cases.CASES)


def settings(names, scope):
    return {"custom_columns": [{"name": "value", "column": n, "scope": scope} for n in names]}


def is_accepted(name, folder):
    try:
        config = Site(folder, ga4=settings([name], "event")).config
        builtin_pipeline("ga4", load_settings(config)).project.files()
    except BadInput:
        return False
    return True


def columns(site, like):
    """Each table's rows, in the columns that another site has."""
    found = {
        table: [row["column_name"] for row in like.rows(f"describe {table}")]
        for table in like.names()
    }
    return {
        table: sorted(map(repr, site.rows(f"select columns({names}) from {table}")))
        for table, names in found.items()
    }


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return modelled(tmp_path_factory.mktemp("plain"), ROWS)


@pytest.fixture(scope="module")
def accepted(tmp_path_factory):
    files = [path for path in resource("dbt").rglob("*.sql") if "telemetry" not in str(path)]
    sql = re.sub(r"(?s)\{#.*?#\}|--[^\n]*", "", "\n".join(path.read_text() for path in files))
    names = {name for found in re.findall(NAMED, sql) for name in found} | OF_THE_ENGINES
    names |= {f"touch_{field}" for field in ("source", "medium", "campaign", "term", "content")}
    folder = tmp_path_factory.mktemp("names")
    found = [
        n for n in sorted(names) if re.fullmatch("[a-z][a-z0-9_]*", n) and is_accepted(n, folder)
    ]
    assert set(found) >= OF_THE_ENGINES
    return found


@pytest.mark.slow
@pytest.mark.xdist_group("names")
@pytest.mark.parametrize("scope", ["event", "session", "user", "item"])
def test_every_name_in_the_sql_is_refused_or_harmless(plain, accepted, tmp_path, scope):
    crowded = modelled(tmp_path, ROWS, ga4=settings(accepted, scope))
    assert columns(crowded, plain) == columns(plain, plain)
