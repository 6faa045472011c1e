"""Who latehits is to Google, and how dbt comes to be the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from latehits.errors import BadInput
from latehits.settings.engines import BigQuerySettings

if TYPE_CHECKING:
    from google.cloud.bigquery import Client

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]


class Identity(Protocol):
    """Making one needs no credentials and no network: that happens whenever a DAG is parsed."""

    def client(self) -> "Client": ...

    def dbt_credentials(self) -> dict[str, str]:
        """The variables of dbt/profiles.yml that make dbt sign in as the client does."""


@dataclass(frozen=True)
class SettingsIdentity:
    """`bigquery.key_file` or else default credentials, acting as `bigquery.impersonate`."""

    settings: BigQuerySettings

    def client(self) -> "Client":
        import google.auth
        from google.auth import impersonated_credentials
        from google.cloud.bigquery import Client

        settings = self.settings
        credentials = (
            _read_key(settings.key_file) if settings.key_file else google.auth.default(_SCOPES)[0]
        )
        if settings.impersonate:
            credentials = impersonated_credentials.Credentials(  # type: ignore[no-untyped-call]
                credentials, settings.impersonate, _SCOPES
            )
        return Client(settings.project, credentials, location=settings.location)

    def dbt_credentials(self) -> dict[str, str]:
        return dbt_sign_in(key_file=self.settings.key_file, impersonate=self.settings.impersonate)


def dbt_sign_in(
    *,
    key_file: Path | str | None = None,
    key: Mapping[str, str] | None = None,
    token: str | None = None,
    impersonate: str | None = None,
) -> dict[str, str]:
    """With no key and no token, dbt uses default credentials."""
    method, details = "oauth", {}
    if key_file:
        method, details = "service-account", {"LATEHITS_DBT_KEY_FILE": str(key_file)}
    elif key:
        method = "service-account-json"
        details = {
            "LATEHITS_DBT_CLIENT_EMAIL": key["client_email"],
            "LATEHITS_DBT_TOKEN_URI": key["token_uri"],
            "DBT_ENV_SECRET_LATEHITS_PRIVATE_KEY": key["private_key"],
        }
    elif token:
        method, details = "oauth-secrets", {"DBT_ENV_SECRET_LATEHITS_TOKEN": token}
    return {
        "LATEHITS_DBT_AUTH_METHOD": method,
        "LATEHITS_DBT_IMPERSONATE": impersonate or "",
        **details,
    }


def _read_key(file: Path) -> Any:
    from google.oauth2.service_account import Credentials

    try:
        return Credentials.from_service_account_file(file, scopes=_SCOPES)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}. Check bigquery.key_file.") from None
    except (ValueError, AttributeError):  # Their text may quote the key.
        raise BadInput(
            f"{file} is not a service account's JSON key as Google issues it. Download the key"
            " again. For other kinds of credentials, drop bigquery.key_file and set"
            " GOOGLE_APPLICATION_CREDENTIALS."
        ) from None
