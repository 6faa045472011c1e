"""One small warehouse, which the tests of preview and of erasure copy."""

import pytest

from tests.erase_and_preview.shop import GA4, ROWS, write_export
from tests.support.site import Site


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("shop"), ga4=GA4)
    site.reprocess(*write_export(site.export, ROWS))
    return site
