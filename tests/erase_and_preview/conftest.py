"""One small warehouse, which the tests of preview and of erasure copy."""

import pytest

from tests.erase_and_preview.shop import ROWS, built


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    return built(tmp_path_factory.mktemp("shop"), ROWS)
