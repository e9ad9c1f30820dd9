"""The names by which matches are grouped, sorted and searched. Commands list them in their help."""

GROUPINGS = ("subreddit", "month", "year")
SORTS = ("left", "right", "match", "subreddit", "date")
SIDES = ("both", "left", "right")
