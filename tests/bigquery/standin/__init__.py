"""A stand-in for BigQuery's REST API, whose SQL is analysed and run by Google's ZetaSQL."""

from .server import StandIn

__all__ = ["StandIn"]
