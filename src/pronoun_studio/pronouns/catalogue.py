from pronoun_studio.pronouns.sets import ordinary_words
from pronoun_studio.pronouns.sets import shipped_sets as shipped_sets  # MOVED
from pronoun_studio.pronouns.sets import uncommon_words as uncommon_words  # MOVED
from pronoun_studio.pronouns.sets import variants as variants  # MOVED


def everyday_words() -> frozenset[str]:  # MOVED: use sets.ordinary_words()
    return ordinary_words() - uncommon_words()
