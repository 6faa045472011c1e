"""Calendar arithmetic for the generators. All demo data is in UTC."""

from datetime import UTC, date, datetime, time, timedelta

SECONDS_PER_DAY = 86_400
MICROS = 1_000_000


def days_between(first_day: date, last_day: date) -> list[date]:
    """Every day of a range, both ends included."""
    if last_day < first_day:
        raise ValueError(f"The first day, {first_day}, is after the last, {last_day}. Swap them.")
    return [first_day + timedelta(days=n) for n in range((last_day - first_day).days + 1)]


def midnight(day: date) -> int:
    """The epoch second at which `day` begins."""
    return int(datetime.combine(day, time.min, UTC).timestamp())
