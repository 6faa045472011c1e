"""What the demo's paid visits cost, as one CSV file."""

import csv
from collections import Counter
from datetime import date
from pathlib import Path
from random import Random

from latehits.dates import DateRange
from latehits.demo.audience import visits_on

_USD_PER_CLICK = {"Paid Search": 1.4, "Paid Shopping": 0.9, "Paid Social": 2.1, "Display": 3.0}
# It is watched and not clicked, so its spend matches no session.
_VIDEO = ("youtube", "video", "awareness")


def write_spend(
    file: Path, first_day: date, last_day: date, *, sessions_per_day: int = 150, seed: int = 1
) -> None:
    """A day's rows depend on the seed, the day and the size, as its shard does."""
    with file.open("w", newline="") as opened:
        table = csv.writer(opened)
        table.writerow(["Date", "Source", "Medium", "Campaign", "Cost", "Clicks", "Impressions"])
        for day in DateRange(first_day, last_day):
            rng = Random(f"spend {seed} {day}")
            visits = Counter(each.touch[:4] for each in visits_on(day, sessions_per_day, seed))
            for (channel, *campaign), count in sorted(visits.items()):
                if price := _USD_PER_CLICK.get(channel):
                    clicks = count + rng.randint(0, count // 4)  # Some leave before the tag loads.
                    cost = clicks * price * rng.uniform(0.8, 1.2)
                    table.writerow([day, *campaign, f"{cost:.2f}", clicks, clicks * 40])
            table.writerow([day, *_VIDEO, "5.00", 0, 2000])
