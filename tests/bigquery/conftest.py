from pathlib import Path

import pytest
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery

from .path_support import warehouse_with
from .standin import StandIn


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents and not item.get_closest_marker("live"):
            item.add_marker(pytest.mark.bigquery)


@pytest.fixture
def standin():
    with StandIn() as running:
        yield running


@pytest.fixture
def warehouse(standin):
    return warehouse_with(standin)


@pytest.fixture
def client(standin):
    options = {"api_endpoint": standin.url}
    return bigquery.Client("acme", AnonymousCredentials(), client_options=options)
