"""Preview: the run without its publishing. It drafts and audits aside, and says what differs."""
