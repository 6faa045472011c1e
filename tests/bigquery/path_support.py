"""Settings, keys and connections that lead to the stand-in."""

import json
import time
from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery

from latehits.settings.engines import BigQuerySettings
from latehits.warehouses.bigquery import BigQueryWarehouse
from latehits.warehouses.bigquery.identity import dbt_sign_in
from tests.support.site import Site

BLOCK = {"project": "acme", "export_dataset": "analytics", "key_file": "key.json"}


def settings(**values):
    return BigQuerySettings(project="acme", **values)


def add_connection(monkeypatch, **extra):
    """As the Airflow connection `google`."""
    connection = {"conn_type": "google_cloud_platform", "extra": extra}
    monkeypatch.setenv("AIRFLOW_CONN_GOOGLE", json.dumps(connection))


class Anonymous:
    """An identity that spares a test the seconds of importing Airflow."""

    def __init__(self, standin, location="US"):
        self.options = {"location": location, "client_options": {"api_endpoint": standin.url}}

    def client(self):
        return bigquery.Client("acme", AnonymousCredentials(), **self.options)

    def dbt_credentials(self):
        return dbt_sign_in(token="no-token-is-needed")


def warehouse_with(standin, separates_ops=False, **values):
    own = settings(**values)
    return BigQueryWarehouse(own, Anonymous(standin, own.location), separates_ops)


def site_on(standin, monkeypatch, folder, bigquery=None, **blocks):
    """A `Site` whose commands sign in with a key, as `commands`."""
    monkeypatch.setenv("BIGQUERY_EMULATOR_HOST", standin.url)
    site = Site(folder, bigquery=BLOCK | (bigquery or {}), **blocks)
    (site.folder / "key.json").write_text(json.dumps(key_of("commands", standin)))
    return site


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def key_of(account, standin):
    """A service account's key. The stand-in trades it for `token-of-<email>`."""
    return {
        "type": "service_account",
        "project_id": "acme",
        "client_email": f"{account}@acme.example",
        "token_uri": f"{standin.url}/token",
        "private_key": private_key(),
    }


@cache
def private_key():
    return (
        rsa.generate_private_key(65537, 2048)
        .private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        .decode()
    )
