from pronoun_studio.actions.chain_comparison import GOLD_TITLE, NON_REFERENTIAL, Pane  # MOVED
from pronoun_studio.actions.chain_comparison import ChainComparison as Board  # MOVED
from pronoun_studio.actions.chain_comparison import PanedText as Spread  # MOVED
from pronoun_studio.actions.chain_comparison import describe_it as in_words  # MOVED

__all__ = ["GOLD_TITLE", "NON_REFERENTIAL", "Board", "Pane", "Spread", "in_words"]
