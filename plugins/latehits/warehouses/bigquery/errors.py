"""Google's errors, as a cause and a fix."""

from collections.abc import Iterator
from contextlib import contextmanager

from google.api_core.exceptions import GoogleAPICallError, GoogleAPIError, RetryError
from google.auth.exceptions import DefaultCredentialsError, GoogleAuthError, RefreshError
from requests import RequestException

from latehits.errors import LatehitsError
from latehits.redact import redact
from latehits.settings.engines import BigQuerySettings

_TRY_LATER = "Try again later, or raise the quota in the Google Cloud console."
# By the reasons of https://cloud.google.com/bigquery/docs/error-messages
_FIXES = {
    "accessDenied": (
        "Grant roles/bigquery.user on the project {project}, roles/bigquery.dataEditor on the"
        " datasets {dataset} and {dataset}_ops, and roles/bigquery.dataViewer on each source."
        " Grants and row access policies need roles/bigquery.dataOwner on both datasets instead,"
        " and such a policy must let this identity see every row."
    ),
    "accessNotConfigured": "Run `gcloud services enable bigquery.googleapis.com` in {project}.",
    "billingNotEnabled": "Enable billing on {project}: BigQuery's sandbox has no DML.",
    "bytesBilledLimitExceeded": "Raise bigquery.maximum_bytes_billed, or use smaller batches.",
    "notFound": (
        "Check that name in the settings, and that bigquery.location ({location}) is the"
        " dataset's location."
    ),
    "quotaExceeded": _TRY_LATER,
    "rateLimitExceeded": _TRY_LATER,
    "stopped": "If nobody cancelled the job, raise bigquery.job_timeout_seconds. Then run again.",
    "timeout": "Raise bigquery.job_timeout_seconds, or use smaller batches.",
}
_SIGN_IN = (
    "Run `gcloud auth application-default login`, or set bigquery.key_file to a current key."
    " Impersonation needs roles/iam.serviceAccountTokenCreator on the account."
)


@contextmanager
def explained(action: str, settings: BigQuerySettings) -> Iterator[None]:
    """`action` completes the sentence "Cannot ..."."""
    try:
        yield
    except (GoogleAPIError, GoogleAuthError, RequestException) as raised:
        error = raised.cause if isinstance(raised, RetryError) and raised.cause else raised
        cause, fix = _cause_and_fix(error)
        fix = fix.format_map(dict(settings))
        raise LatehitsError(redact(f"Cannot {action}: {cause.rstrip('. ')}. {fix}")) from None


def _cause_and_fix(error: BaseException) -> tuple[str, str]:
    if isinstance(error, DefaultCredentialsError):
        return f"found no Google credentials. {error.args[0]}", _SIGN_IN
    if isinstance(error, RefreshError):
        return f"Google refused the credentials. {' '.join(map(str, error.args))}", _SIGN_IN
    if isinstance(error, GoogleAPICallError):
        detail: dict[str, str] = next(iter(error.errors), {})
        fix = _SIGN_IN if error.code == 401 else _FIXES.get(detail.get("reason", ""))
        return detail.get("message") or error.message, fix or "Run `latehits doctor`."
    return f"Google did not answer ({error})", "Check the network and any proxy, then try again."
