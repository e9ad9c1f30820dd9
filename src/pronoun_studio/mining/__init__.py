"""Scanning files for matches, with whichever finders it is given."""
