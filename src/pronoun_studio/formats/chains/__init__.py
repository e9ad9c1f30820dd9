"""Formats for documents with coreference chains."""
