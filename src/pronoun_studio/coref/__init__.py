"""Coreference chains as people annotate them and as systems predict them."""
