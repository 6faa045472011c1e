"""What an alert says, whoever delivers it."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Alert:
    """One cause of trouble. Alerts with the same `key` belong to the same incident."""

    key: str
    summary: str
    details: Mapping[str, str]
    link: str | None = None

    def __post_init__(self) -> None:
        if not self.key.strip():
            raise ValueError("An alert needs a key: without one it could never be resolved.")


def clip(text: str, limit: int) -> str:
    """`text` in at most `limit` characters, with an ellipsis where it was cut."""
    return text if len(text) <= limit else text[: limit - 1] + "…"
