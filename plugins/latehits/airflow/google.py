"""The identity of an Airflow connection, through the Google provider's hook."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from latehits.errors import BadInput
from latehits.settings.engines import BigQuerySettings
from latehits.warehouses.bigquery.identity import SettingsIdentity, dbt_sign_in

if TYPE_CHECKING:
    from airflow.providers.google.cloud.hooks.bigquery import BigQueryHook
    from google.cloud.bigquery import Client

# Ways to sign in that dbt's profile has no lines for.
_BY_TOKEN = ("key_secret_name", "credential_config_file")
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


class HookIdentity:
    """With no `bigquery.connection`, this is the identity that the command line has."""

    def __init__(self, settings: BigQuerySettings) -> None:
        self.settings = settings

    def client(self) -> "Client":
        if not self.settings.connection:
            return SettingsIdentity(self.settings).client()
        client: Client = self._hook.get_client(self.settings.project, self.settings.location)
        return client

    def dbt_credentials(self) -> dict[str, str]:
        if not self.settings.connection:
            return SettingsIdentity(self.settings).dbt_credentials()
        if self._field("is_anonymous"):
            return dbt_sign_in(token="no-token-is-needed")
        chain = self._hook.impersonation_chain or []
        accounts = [chain] if isinstance(chain, str) else chain
        if len(accounts) > 1 or any(map(self._field, _BY_TOKEN)):
            return dbt_sign_in(token=self._token())
        key = self._field("keyfile_dict")
        return dbt_sign_in(
            key_file=self._field("key_path"),
            key=json.loads(key) if key and isinstance(key, str) else key,
            impersonate=next(iter(accounts), None),
        )

    @cached_property
    def _hook(self) -> "BigQueryHook":
        try:
            from airflow.providers.google.cloud.hooks.bigquery import BigQueryHook
        except ModuleNotFoundError as error:
            raise BadInput(
                f"bigquery.connection needs Airflow's Google provider ({error}). Install latehits"
                " with its `google` extra, or drop the setting to use default credentials."
            ) from None

        with self._explained():
            hook = BigQueryHook(
                gcp_conn_id=self.settings.connection,
                impersonation_chain=self.settings.impersonate,
                use_legacy_sql=False,
            )
            hook.get_credentials()  # Also reads the connection's own impersonation chain.
        return hook

    def _field(self, name: str) -> Any:
        from airflow.providers.google.common.hooks.base_google import get_field

        return get_field(self._hook.extras, name)

    def _token(self) -> str:
        """Good for an hour, which is then the longest that one dbt invocation can take."""
        from google.auth.transport.requests import Request

        credentials: Any = self._hook.get_credentials()
        with self._explained():
            credentials.refresh(Request())
        return str(credentials.token)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from airflow.providers.common.compat.sdk import AirflowException, AirflowNotFoundException

        from latehits.warehouses.bigquery.errors import explained

        name = self.settings.connection
        with explained(f"sign in with the connection {name}", self.settings):
            try:
                yield
            except AirflowNotFoundException:
                raise BadInput(
                    f"Airflow has no connection {name}. Add it with the type Google Cloud, or drop"
                    " bigquery.connection to use default credentials."
                ) from None
            except (AirflowException, OSError, *_MALFORMED) as error:
                # Only the provider's and the system's own words are sure not to quote the key.
                said = "" if isinstance(error, _MALFORMED) else f" ({error})"
                raise BadInput(
                    f"The connection {name} holds no usable key{said}. Give it either the path of"
                    " a service account's JSON key or that file's whole text."
                ) from None
