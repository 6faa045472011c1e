"""Erasure: an input like any other, which makes the days that hold some ids outstanding."""
