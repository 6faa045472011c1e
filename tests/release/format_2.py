"""A warehouse as the second release left it, after an erasure, an undo and a removed model.

`python -m tests.release.format_2` records it again, by running that release from git's history.
"""

from pathlib import Path

from tests.promise.world import day, edge_rows
from tests.release import format_1
from tests.release.recording import record
from tests.support import records
from tests.support.events import page_view, write_shard
from tests.support.site import NO_MARTS

RECORDING = Path(__file__).with_suffix(".json.gz")
# Days 0 to 4 are built. Then day 2 was restated, and last the loading of day 5 was undone.
RESTATED, UNDONE = 2, 5
EVE, EVES_PHONE, ERASED_METER = "eve-secret", "phone-secret", "meter-secret"
LATE = page_view(f"{day(RESTATED)} 15:00", device="late")
VERSIONS = [*format_1.VERSIONS, records.record("c", created=2, device=ERASED_METER)]
# The older download has since been deleted.
SPEND = {
    "old.csv": f"date,source,medium,campaign,cost\n{day(0)},bing,cpc,spring,10\n",
    "new.csv": f"date,source,medium,campaign,cost\n{day(3)},bing,cpc,spring,7\n",
}
# It has since been removed.
VISITORS = """
    {{ config(alias='who', schema='crm') }} {% set window = date_window('session_date') %}
    select session_date, user_id, user_pseudo_id from {{ ref('fct_sessions') }}
    where session_date {{ window.reads }}
"""


def site_in(folder, **blocks):
    (folder / "spend").mkdir(parents=True, exist_ok=True)
    ga4 = {"marts": NO_MARTS | {"campaigns": True}, "spend": [{"file": folder / "spend"}]}
    return format_1.site_in(folder, ga4, **blocks)


def rows_of(number):
    noon = f"{day(number)} 12:00"
    eves = page_view(noon, device=EVES_PHONE, session=number, user=EVE if number == 3 else None)
    return [*edge_rows(number), eves]


def _live(folder, latehits):
    (folder / "models").mkdir()
    (folder / "models/visitors.sql").write_text(VISITORS)
    own = {"compiled_dir": folder / "compiled", "custom_models": folder / "models"}
    site = site_in(folder / "site", **own)
    for name, text in SPEND.items():
        (site.folder / "spend" / name).write_text(text)
    for number in range(UNDONE):
        write_shard(site.export, day(number), rows_of(number), format="json")
    for number, version in enumerate(VERSIONS):
        records.write_json(site.folder / f"devices/{number}.json", [version])
    latehits(site, "reprocess", day(0), day(UNDONE - 1))
    latehits(site, "reprocess", records.day(1), records.day(4), "--pipeline", "telemetry")
    latehits(site, "erase", "--user-id", EVE, "--device-id", ERASED_METER, "--yes")

    write_shard(site.export, day(RESTATED), [*rows_of(RESTATED), LATE], format="json")
    latehits(site, "reprocess", day(RESTATED), day(RESTATED), "--reason", "restated")
    write_shard(site.export, day(UNDONE), rows_of(UNDONE), format="json")
    latehits(site, "run", "--date", day(UNDONE))
    latehits(site, "undo", "--yes")
    (site.folder / "spend/old.csv").unlink()
    return site


if __name__ == "__main__":
    record(RECORDING, "d83e66d", _live)
