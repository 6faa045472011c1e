"""Measures latehits against its targets. Run `make bench`."""
