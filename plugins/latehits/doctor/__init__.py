"""Checks an installation without writing to the warehouse or billing a byte."""

from latehits.doctor.examination import examine
from latehits.doctor.finding import Finding

__all__ = ["Finding", "examine"]
