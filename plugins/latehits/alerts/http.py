"""One HTTP request, retried within a bound, that never reveals where it went.

A Slack webhook or a heartbeat URL is itself the credential.
"""

import logging
import re
import time
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import tenacity

from latehits.redact import redact

if TYPE_CHECKING:
    import requests


class DeliveryError(Exception):
    """A message did not arrive. The text holds neither the URL nor a key."""


@dataclass(frozen=True)
class Retries:
    """How long to keep trying. Times are in seconds."""

    attempts: int = 5
    total_time: float = 60
    request_timeout: float = 10
    first_wait: float = 1
    longest_wait: float = 15


DEFAULT_RETRIES = Retries()
_SHORTEST_TOKEN = 6


@dataclass(frozen=True)
class _Failure:
    reason: str
    transient: bool
    retry_after: float = 0


_sending: ContextVar[bool] = ContextVar("sending", default=False)

# urllib3 logs each request's path. Only the records of our own requests are dropped.
for _logger in ("urllib3.connectionpool", "urllib3.connection"):
    logging.getLogger(_logger).addFilter(lambda _record: not _sending.get())


def ping(url: str, *, retries: Retries = DEFAULT_RETRIES) -> None:
    """Tell a heartbeat monitor that we are alive."""
    send("The heartbeat monitor", url, retries=retries)


def send(
    service: str,
    url: str,
    payload: Mapping[str, Any] | None = None,
    *,
    secrets: Sequence[str] = (),
    retries: Retries = DEFAULT_RETRIES,
) -> None:
    """POST `payload` as JSON, or GET without one. Retries on 429, 5xx and connection errors."""
    deadline = time.monotonic() + retries.total_time

    def attempt() -> _Failure | None:
        timeout = min(retries.request_timeout, max(deadline - time.monotonic(), 0.1))
        return _request(url, payload, secrets, timeout)

    def wait(state: tenacity.RetryCallState) -> float:
        asked = state.outcome.result().retry_after if state.outcome else 0
        backoff = tenacity.wait_exponential(retries.first_wait)(state)
        return min(max(asked, backoff), retries.longest_wait)

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_result(lambda failure: bool(failure and failure.transient)),
        wait=wait,
        stop=tenacity.stop_after_attempt(retries.attempts)
        | tenacity.stop_before_delay(retries.total_time),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    if failure := retrying(attempt):
        attempts = retrying.statistics["attempt_number"]
        advice = (
            "Check the network and its status" if failure.transient else "Check its URL and key"
        )
        raise DeliveryError(
            f"{service} did not take the message (attempt {attempts}): {failure.reason}. {advice}."
        )


def _request(
    url: str, payload: Mapping[str, Any] | None, secrets: Sequence[str], timeout: float
) -> _Failure | None:
    # Not at the top: every Airflow task imports this module, and few send anything.
    import requests
    import urllib3

    # Failures are returned, not raised: an exception's text and its chain would hold the URL.
    token = _sending.set(True)
    try:
        with requests.request(
            "GET" if payload is None else "POST",
            url,
            json=payload,
            timeout=timeout,
            allow_redirects=False,  # a redirected POST turns into a GET, which may well say 200
            stream=True,  # an endless reply must not hold us
        ) as response:
            if HTTPStatus.OK <= response.status_code < HTTPStatus.MULTIPLE_CHOICES:
                return None
            return _refusal(response, [*secrets, *_secret_parts(url)])
    except ValueError:
        return _Failure("the URL is not a valid http or https address", transient=False)
    except (OSError, urllib3.exceptions.HTTPError) as error:
        return _Failure(type(error).__name__, transient=True)
    finally:
        _sending.reset(token)


def _refusal(response: "requests.Response", secrets: Sequence[str]) -> _Failure:
    status = response.status_code
    body = (response.raw.read1(4096, decode_content=True) or b"").decode(errors="replace")
    explanation = " ".join(redact(body, secrets).split())[:200]
    retry_after = response.headers.get("Retry-After", "").strip()
    return _Failure(
        f"HTTP {status} {explanation}".strip(),
        transient=(
            status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR
        ),
        retry_after=float(retry_after) if retry_after.isdecimal() else 0,
    )


def _secret_parts(url: str) -> list[str]:
    """An error page may echo the URL, or just a part of it."""
    parts = urlsplit(url)
    pieces = [
        parts.netloc,
        parts.path,
        parts.query,
        *re.split(r"[/&=]", f"{parts.path}/{parts.query}"),
    ]
    return [url, *(piece for piece in pieces if len(piece) >= _SHORTEST_TOKEN)]
