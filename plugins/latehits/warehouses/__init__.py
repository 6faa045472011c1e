"""BigQuery and DuckDB, behind one small protocol."""
