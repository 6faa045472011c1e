"""Posts a titled list to Slack through an incoming webhook."""

import html
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field

from latehits.alerts.http import DEFAULT_RETRIES, Retries, send
from latehits.alerts.message import clip
from latehits.redact import redact

_HEADER_LIMIT = 150
_SECTION_LIMIT = 3_000
# Slack allows 50 blocks, but nobody reads a digest of that length.
_MOST_SECTIONS = 4


@dataclass(frozen=True)
class Slack:
    webhook_url: str = field(repr=False)
    _: KW_ONLY
    retries: Retries = DEFAULT_RETRIES

    def post(self, title: str, lines: Sequence[str]) -> None:
        """Send one message, or raise `DeliveryError`. Lines that do not fit are counted."""
        header = self._as_text(title, _HEADER_LIMIT) or "latehits"
        texts = [self._as_text(line, _SECTION_LIMIT) for line in lines if line.strip()]
        payload = {
            "text": header,  # shown in notifications
            "mrkdwn": False,
            "blocks": [
                _block("header", header),
                *(_block("section", text) for text in _sections(texts)),
            ],
        }
        send("Slack", self.webhook_url, payload, retries=self.retries)

    def _as_text(self, text: str, limit: int) -> str:
        # Campaign names and URLs come from any visitor, and <...> is a mention or a link in Slack.
        escaped = html.escape(redact(text, [self.webhook_url]).strip(), quote=False)
        return re.sub(r"&[a-z]*…$", "…", clip(escaped, limit))  # never half an escape


def _sections(lines: Sequence[str]) -> list[str]:
    sections: list[str] = []
    for shown, line in enumerate(lines):
        if sections and len(sections[-1]) + 1 + len(line) <= _SECTION_LIMIT:
            sections[-1] += f"\n{line}"
        elif len(sections) < _MOST_SECTIONS:
            sections.append(line)
        else:
            return [*sections, f"… and {len(lines) - shown} more"]
    return sections


def _block(kind: str, text: str) -> dict[str, object]:
    return {"type": kind, "text": {"type": "plain_text", "text": text, "emoji": False}}
