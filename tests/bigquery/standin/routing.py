"""The table of routes, and the request that a handler receives."""

import json
import re
from dataclasses import dataclass, field

from .errors import ApiError

PROJECT = "/bigquery/v2/projects/{project}"
_ROUTES = []


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    content: bytes
    reply_headers: dict = field(default_factory=dict)

    @property
    def body(self):
        return json.loads(self.content or b"{}")

    @property
    def token(self):
        return self.headers.get("Authorization", "").removeprefix("Bearer ") or None


def route(method, template):
    def register(handler):
        pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/:]+)", template))
        _ROUTES.append((method, pattern, handler))
        return handler

    return register


def dispatch(standin, request):
    for method, pattern, handler in _ROUTES:
        if method == request.method and (found := pattern.fullmatch(request.path)):
            return handler(standin, request, **found.groupdict())
    # Not a 404: callers take that for an answer, and go on as if the thing did not exist.
    raise ApiError("notImplemented", f"The stand-in has no {request.method} {request.path}")
