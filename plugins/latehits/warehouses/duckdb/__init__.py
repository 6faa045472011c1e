"""A DuckDB file as the warehouse."""

from latehits.warehouses.duckdb.lease import FileLease
from latehits.warehouses.duckdb.warehouse import DuckDBWarehouse

__all__ = ["DuckDBWarehouse", "FileLease"]
