"""Settings, keys and connections that lead to the stand-in."""

import json
import time
from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from latehits.airflow.google import HookIdentity
from latehits.settings.engines import BigQuerySettings
from latehits.warehouses.bigquery import BigQueryWarehouse


def settings(**values):
    return BigQuerySettings(project="acme", **values)


def add_connection(monkeypatch, **extra):
    """As the Airflow connection `google`."""
    connection = {"conn_type": "google_cloud_platform", "extra": extra}
    monkeypatch.setenv("AIRFLOW_CONN_GOOGLE", json.dumps(connection))


def warehouse_with(standin, monkeypatch, **values):
    monkeypatch.setenv("BIGQUERY_EMULATOR_HOST", standin.url)
    add_connection(monkeypatch, is_anonymous=True)
    own = settings(connection="google", **values)
    return BigQueryWarehouse(own, HookIdentity(own))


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
