import pytest

from tests.marts import world
from tests.models.building import on
from tests.support.events import write_days
from tests.support.models import Models
from tests.support.site import Site


def settings(folder, **changes):
    """The property `shop` holds every story but the cohort's, which needs one to itself."""
    return {
        "marts": {"user_exports": True},
        "properties": [{"id": name, "export": folder / name} for name in ("shop", "club")],
        "funnels": world.FUNNELS,
        "spend": [each | {"property": "shop"} for each in world.SOURCES],
        **changes,
    }


def write_inputs(folder):
    write_days(folder / "shop", world.SHOP)
    write_days(folder / "club", world.COHORT)
    world.write_user_shards(folder / "shop")
    (folder / "spend.csv").write_text(world.SPEND)


def modelled(folder, **changes):
    models = Models(folder, ga4=settings(folder, **changes))
    write_inputs(folder)
    world.create_tables(models.warehouse)
    return models.load(on(1), on(32))


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A real build."""
    folder = tmp_path_factory.mktemp("marts")
    site = Site(folder, ga4=settings(folder))
    write_inputs(folder)
    world.create_tables(site.warehouse)
    site.reprocess(on(1), on(32), batch_days=32)
    return site
