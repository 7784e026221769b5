"""The model language: parsing, checking and evaluation."""
