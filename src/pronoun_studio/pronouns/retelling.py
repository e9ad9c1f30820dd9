from pronoun_studio.pronouns.rewriting import Referent as Referent  # MOVED
from pronoun_studio.pronouns.rewriting import as_mention as as_mention  # MOVED
from pronoun_studio.pronouns.rewriting import of_unknown_sets as of_unknown_sets  # MOVED
from pronoun_studio.pronouns.rewriting import referents as referents  # MOVED
from pronoun_studio.pronouns.rewriting import third_person as third_person  # MOVED
