"""Calendar arithmetic for the generators. All demo data is in UTC."""

from datetime import UTC, date, datetime, time

SECONDS_PER_DAY = 86_400
MICROS = 1_000_000


def midnight(day: date) -> int:
    """The epoch second at which `day` begins."""
    return int(datetime.combine(day, time.min, UTC).timestamp())
