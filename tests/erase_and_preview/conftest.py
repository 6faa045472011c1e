"""One small warehouse, which the tests of preview and of erasure copy."""

import pytest

from tests.models.building import build
from tests.erase_and_preview.shop import ROWS


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    return build(tmp_path_factory.mktemp("shop"), ROWS)
