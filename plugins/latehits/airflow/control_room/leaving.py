"""What tasks leave for the page, as XComs: only who may read a DAG can read those."""

import base64
import json
import logging
import zlib
from collections.abc import Callable

from airflow.sdk import Context

from latehits.report.operations import operations
from latehits.run.status import Status

log = logging.getLogger("latehits")


def leave_state(context: Context, status: Callable[[], Status]) -> None:
    """Compressed, since every run leaves one, and years of cells take half a megabyte."""
    try:
        packed = zlib.compress(json.dumps(operations(status())).encode())
        context["ti"].xcom_push("latehits_state", base64.b64encode(packed).decode())
    except Exception:
        log.exception("The control room keeps its older state. The run is not affected.")


def leave_result(context: Context, text: str) -> None:
    """Of a dry run, a preview, an undo or a refusal."""
    context["ti"].xcom_push("latehits_result", {"text": text})
