"""`latehits doctor` checks an installation, and neither writes nor bills."""
