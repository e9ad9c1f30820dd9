"""Old names."""  # MOVED

from pronoun_studio.mining.search import Lexicon, Searcher  # MOVED
from pronoun_studio.tasks.query import Query  # MOVED

__all__ = ["FINDERS", "Finder", "Lexicon", "Query"]
FINDERS = ("reflexives", "known", "it")  # MOVED: tasks.finder_names()


def Finder(names: list[str], lexicon: Lexicon) -> Searcher:  # MOVED
    return Query(tuple(names)).searcher(lexicon)
