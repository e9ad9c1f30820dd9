"""A rule-based pronoun resolver, and the analysis of clauses that it rests on."""
