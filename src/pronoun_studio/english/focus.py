from pronoun_studio.english.clauses import focused as focused  # MOVED
