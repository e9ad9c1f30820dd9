from pronoun_studio.pronouns.openpronoun import public_view as public_view  # MOVED
from pronoun_studio.pronouns.openpronoun import read_people_file as read_people_file  # MOVED
