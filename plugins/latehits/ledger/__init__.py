"""Stores the facts in the warehouse's `ops_` tables, and opens those of earlier formats."""
