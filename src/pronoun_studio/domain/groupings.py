"""The names by which matches are grouped, sorted and searched. Commands list them in their help."""

from pronoun_studio.domain.labels import BASES

GROUPINGS = ("subreddit", "month", "year")
SORTS = ("left", "right", "match", "subreddit", "date")
SIDES = ("both", "left", "right")
STATES = (*BASES, "disputed", "unlabelled")
