"""The table of coreference systems."""
