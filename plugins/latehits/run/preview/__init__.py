"""Preview: the flow without its last step. It drafts and audits, and says what differs."""

from latehits.run.preview.preview import Findings, Preview

__all__ = ["Findings", "Preview"]
