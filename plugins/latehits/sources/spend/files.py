"""Spend in a CSV file, or in a folder of downloads that overlap. Its rows travel in the plan."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from latehits.errors import BadInput
from latehits.settings.spend import SpendField, SpendSource
from latehits.shards import Shard, fingerprint_of, part
from latehits.sources.data_files import entries_of, unlistable
from latehits.sources.spend.report import Report, Spend

_SUFFIXES = (".csv", ".tsv", ".txt")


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
        return {day: self._shard(day, days[day], last_days) for day in sorted(days)}

    def _shard(
        self, day: date, reports: Mapping[Report, Sequence[Spend]], last_days: Mapping[Report, date]
    ) -> Shard:
        latest = list(_latest(reports, last_days))
        text = _lines(latest)
        # A download is known by what it says of the day, so a copy or a new name changes nothing.
        parts = dict(part(each, each) for each in map(_lines, reports.values()))
        if self.path.is_dir():  # There, a download may go just as another one comes.
            campaigns = {repr((e.source, e.medium, e.account, e.campaign)) for e in latest}
            parts |= dict(part(each, each, 1) for each in campaigns)
        fingerprint = fingerprint_of(text, sorted(parts))
        return Shard(day, "daily", fingerprint, len(text), self.name, parts=parts, lines=text)

    def _files(self) -> list[Path]:
        try:
            if not self.path.is_dir():
                return [self.path]
            files = entries_of(self.path)
        except OSError as error:
            raise unlistable(error, "Check ga4.spend.") from None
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


def _lines(rows: Iterable[Spend]) -> str:
    """A report may split a campaign's day by ad or by device."""
    campaigns = defaultdict(list)
    for each in rows:
        names = str(each.day), each.source, each.medium, each.campaign, each.currency
        campaigns[names].append(each)
    return "\n".join(
        "\t".join([*names, *("" if each is None else str(each) for each in _total(own))])
        for names, own in sorted(campaigns.items())
    )


def _total(rows: Sequence[Spend]) -> list[int | None]:
    columns = zip(*(each.measures for each in rows), strict=True)
    known = ([each for each in column if each is not None] for column in columns)
    return [sum(each) if each else None for each in known]
