from pronoun_studio.actions.sets import Proposal as Proposal  # MOVED
from pronoun_studio.actions.sets import match_ids_of_set as match_ids_of_set  # MOVED
from pronoun_studio.actions.sets import propose_sets as propose_sets  # MOVED
from pronoun_studio.actions.sets import set_from_match as set_from_match  # MOVED
