"""Patients that another tool simulated, streamed from a table and counted."""
