"""The analysis file: loading, overriding and validating it."""
