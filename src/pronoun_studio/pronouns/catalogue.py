from pronoun_studio.pronouns.sets import shipped_sets as shipped_sets  # MOVED
