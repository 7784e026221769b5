"""Numbers, tables and figures for readers."""
