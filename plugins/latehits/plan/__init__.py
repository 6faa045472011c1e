"""Dates, the model graph, the ledger's records and the planner. No I/O."""
