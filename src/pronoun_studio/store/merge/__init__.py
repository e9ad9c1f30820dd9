"""Merging one project file into another."""
