from pronoun_studio.pronouns.checking import CAVEAT as CAVEAT  # MOVED
from pronoun_studio.pronouns.checking import Findings as Findings  # MOVED
from pronoun_studio.pronouns.checking import Mismatch as Mismatch  # MOVED
