"""Formats for labels: those of other annotation tools, and tables."""
