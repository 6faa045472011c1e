"""dbt as someone runs it by hand, against the stand-in or a DuckDB file."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2] / "dbt"
EXPORT_DATASET, DATASET = "acme.analytics", "acme.latehits"


def on_standin(standin):
    return {
        "BIGQUERY_EMULATOR_HOST": standin.url,
        "NO_GCE_CHECK": "true",
        "LATEHITS_DBT_TARGET": "bigquery",
        "LATEHITS_DBT_PROJECT": "acme",
        "LATEHITS_DBT_AUTH_METHOD": "oauth-secrets",
        "DBT_ENV_SECRET_LATEHITS_TOKEN": "dummy",
    }


def on_duckdb(export, warehouse):
    return {
        "LATEHITS_DBT_TARGET": "duckdb",
        "LATEHITS_EXPORT": str(export),
        "LATEHITS_WAREHOUSE": str(warehouse),
    }


def dbt(command, environment, scratch, days=None, settings=None, project=PROJECT):
    """Run a command such as `run --select x` over a (first, last) range of days."""
    variables = {"latehits": settings or {}}
    if days:
        variables |= {"start_date": str(days[0]), "end_date": str(days[1])}
    options = {
        "--project-dir": project,
        "--profiles-dir": project,
        "--target-path": scratch / "target",
        "--log-path": scratch / "logs",
        "--vars": json.dumps(variables),
    }
    return subprocess.run(
        [Path(sys.executable).with_name("dbt"), *command.split(), "--no-use-colors"]
        + [f"{name}={value}" for name, value in options.items()],
        env=os.environ | {"DO_NOT_TRACK": "1"} | environment,
        capture_output=True,
        text=True,
        check=False,
    )
