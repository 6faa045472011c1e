"""Erasure: an input like any other, which makes the days that hold some ids outstanding."""

from latehits.run.erase.erasure import Erasure
from latehits.run.erase.ids import Ids

__all__ = ["Erasure", "Ids"]
