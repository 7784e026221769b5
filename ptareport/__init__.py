"""Dose-selection reports from parameter draws."""

__version__ = "0.1.0"
