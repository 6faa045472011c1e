"""Serves the page's files, which hold no data.

Every Airflow process imports this module. It imports nothing of latehits, since a bundle puts it,
with those files beside it, on a web server that has no more than that.
"""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parent.parent
# The last wins: a checkout's manual, a wheel's, and then a bundle's copies of all.
_FILES = {
    file.name: file
    for folder in (_PACKAGE / "../../docs", _PACKAGE / "bundled/docs", _PACKAGE / "report", _HERE)
    for name in ("index.html", "api.js", "room.*", "operations.*s", "on-call.md")
    for file in folder.glob(name)
}
_HEADERS = {
    # No other site may frame it, and no script but its own may run.
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'self'; form-action 'none'",
    "Cache-Control": "no-cache",
}


@cache
def runbook() -> dict[str, str]:
    """The HTML under each heading of the manual's page, without links to its other pages."""
    from markdown_it import MarkdownIt

    text = _FILES["on-call.md"].read_text(encoding="utf-8")
    _, *parts = re.split(r"^##+ (.*)$", re.sub(r"\[(.*?)\]\(.*?\)", r"\1", text), flags=re.M)
    markdown = MarkdownIt("js-default")
    return {
        heading.replace("`", ""): markdown.render(body)
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
    }


def _serve(request: Request) -> Response:
    if (name := request.path_params["name"]) == "runbook.json":
        return JSONResponse(runbook(), headers=_HEADERS)
    return FileResponse(_FILES[name], headers=_HEADERS) if name in _FILES else Response(None, 404)


class ControlRoom(AirflowPlugin):
    name = "latehits"
    fastapi_apps = [  # noqa: RUF012 (as Airflow declares them)
        {
            "name": "latehits",
            "url_prefix": "/latehits",
            "app": Starlette(routes=[Route("/{name}", _serve)]),
        }
    ]
    external_views = [  # noqa: RUF012
        {
            "name": "latehits",
            "url_route": "latehits",
            "destination": "nav",
            "href": urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")
            + "/latehits/index.html",
        }
    ]
