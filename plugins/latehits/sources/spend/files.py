"""Spend in a CSV file, or in a folder of downloads that overlap. Its rows travel in the plan."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from latehits.errors import BadInput
from latehits.settings.spend import SpendField, SpendSource
from latehits.shards import Shard, fingerprint_of
from latehits.sources.spend.report import Report, Spend

_SUFFIXES = (".csv", ".tsv", ".txt")
_LITTER = ("thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class SpendFiles:
    """`path` is a file or a folder. `currency` is that of rows that name none."""

    path: Path
    settings: SpendSource
    currency: str

    @property
    def name(self) -> str:
        return str(self.path)

    def shards(self) -> dict[date, Shard]:
        days: dict[date, dict[Report, list[Spend]]] = defaultdict(lambda: defaultdict(list))
        for report in (Report(each, self.settings, self.currency) for each in self._files()):
            for spend in report.spend:
                days[spend.day][report].append(spend)
        last_days = {report: day for day in sorted(days) for report in days[day]}
        shards = {}
        for day, reports in sorted(days.items()):
            text = "\n".join(_lines(_latest(reports, last_days)))
            files = tuple(str(each.file) for each in reports)
            shards[day] = Shard(
                day, "daily", fingerprint_of(text), len(text), self.name, files=files, lines=text
            )
        return shards

    def _files(self) -> list[Path]:
        try:
            if not self.path.is_dir():
                return [self.path]
            # A spreadsheet's lock file, or a hidden one, holds no spend.
            files = [
                each
                for each in sorted(self.path.iterdir())
                if not each.name.startswith((".", "~$")) and each.name.lower() not in _LITTER
            ]
        except OSError as error:
            raise BadInput(f"Cannot read {self.path}: {error.strerror}. Check ga4.spend.") from None
        for each in files:
            if each.suffix.lower() not in _SUFFIXES:
                raise BadInput(f"{each} is no CSV file. Save it as one, or move it elsewhere.")
        return files


def _latest(
    reports: Mapping[Report, Sequence[Spend]], last_days: Mapping[Report, date]
) -> Iterator[Spend]:
    """One day's spend. Platforms restate it, and the later download runs to a later day."""

    def is_shared(field: SpendField) -> bool:
        headings = {each.heading_of(field) for each in reports}
        return len(headings) == 1 and "" not in headings

    by_account, by_id = is_shared("account"), is_shared("campaign_id")
    campaigns: dict[object, dict[Report, list[Spend]]] = defaultdict(lambda: defaultdict(list))
    for report, rows in reports.items():
        for each in rows:
            # An id outlasts a new name, unless a spreadsheet has rounded it, as to 1.2E+17.
            identity = each.campaign_id if by_id and each.campaign_id.isdigit() else each.campaign
            key = each.source, each.medium, each.currency, identity, by_account and each.account
            campaigns[key][report].append(each)
    for versions in campaigns.values():
        furthest = max(last_days[each] for each in versions)
        latest, *rivals = (each for each in versions if last_days[each] == furthest)
        for rival in rivals:
            if _total(versions[rival])[0] != _total(versions[latest])[0]:
                spend = versions[latest][0]
                raise BadInput(
                    f"{latest.file} and {rival.file} give {spend.campaign} different costs on"
                    f" {spend.day}. Both end on {furthest}, so neither is known to be the later"
                    " download. Delete the older one. If they are of two ad accounts, download them"
                    " with the account's column, or give each its own entry in ga4.spend."
                )
        yield from max((versions[each] for each in (latest, *rivals)), key=_fullness)


def _fullness(rows: Sequence[Spend]) -> list[int]:
    return [each or 0 for each in _total(rows)]


def _lines(rows: Iterable[Spend]) -> Iterator[str]:
    """A report may split a campaign's day by ad or by device."""
    campaigns = defaultdict(list)
    for each in rows:
        campaigns[str(each.day), each.source, each.medium, each.campaign, each.currency].append(
            each
        )
    for names, own in sorted(campaigns.items()):
        yield "\t".join([*names, *("" if each is None else str(each) for each in _total(own))])


def _total(rows: Sequence[Spend]) -> list[int | None]:
    columns = zip(*(each.measures for each in rows), strict=True)
    known = ([each for each in column if each is not None] for column in columns)
    return [sum(each) if each else None for each in known]
