"""What the coreference network is to learn from one document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

import torch
from torch import Tensor

from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.english.heads import assign_heads
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.models.coref.spans import REACH
from pronoun_studio.models.devices import Tensors
from pronoun_studio.models.training.corpus import Lesson
from pronoun_studio.pronouns.naming import TITLES

UNKNOWN = -100
"""The class that cross-entropy leaves out."""
_HE_AND_SHE = ("he", "him", "his", "himself", "she", "her", "hers", "herself")
_THEY = ("they", "them", "their", "theirs", "themselves")
_IT = ("it", "its", "itself")


@dataclass(frozen=True, slots=True)
class SideTasks:
    """The classes of tasks that only shape the word vectors: too few words are in chains."""

    entity_types: tuple[str, ...]
    relations: tuple[str, ...]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        types = {name for document in documents for name in document.entity_types.values()}
        relations = {word.relation for document in documents for word in document.syntax or ()}
        return cls(("no mention", "", *sorted(types)), tuple(sorted(relations | {""})))


@dataclass(frozen=True, slots=True)
class Targets(Tensors):
    chain: Tensor
    """[words]: the number of the chain that a word heads a mention of, or 0."""
    judged: Tensor
    """[words]: those whose antecedents are to be learnt."""
    spans: Tensor
    """[mentions, 3]: a head, and how far its mention stretches to the left and the right."""
    entity_type: Tensor
    relation: Tensor
    person: Tensor
    """Each [words]. The last is 1 for one person, and 0 for several or a thing."""

    @classmethod
    def of(cls, lesson: Lesson, all_mentions: Document | None, tasks: SideTasks) -> Self:
        """`all_mentions` is the same text with singletons marked."""
        document, is_whole = lesson.document, lesson.marked == "chains"
        chains = document.chains or ()
        heads = assign_heads(document, (phrase for chain in chains for phrase in chain))
        if not is_whole:
            heads = {p: _head_of_name(document, p, head, heads) for p, head in heads.items()}
        headed = [[heads[phrase] for phrase in phrases if phrase in heads] for phrases in chains]
        chain = torch.zeros(len(document.words), dtype=torch.long)
        for number, words in enumerate(headed, 1):
            if words[1:] or not is_whole:
                chain[words] = number

        entity_type, relation, person = torch.full((3, len(chain)), UNKNOWN)
        phrase_of = {head: phrase for phrase, head in heads.items()}
        if all_mentions:
            entity_type.zero_()
            marked = (phrase for chain in all_mentions.chains or () for phrase in chain)
            for phrase, head in assign_heads(all_mentions, marked).items():
                name = all_mentions.entity_types.get(phrase, "")
                entity_type[head] = tasks.entity_types.index(name)
                phrase_of.setdefault(head, phrase)
                tag = all_mentions.syntax[head].tag if all_mentions.syntax else ""
                if name and tag and not tag.startswith("PRP"):
                    person[head] = name == "person" and tag in ("NN", "NNP")
        if document.syntax:
            relation = torch.tensor([tasks.relations.index(w.relation) for w in document.syntax])
        _mark_people(person, lesson, heads, headed)
        spans = [
            (head, head - first, last - head)
            for head, (first, last) in phrase_of.items()
            if head - first < REACH[0] and last - head < REACH[1]
        ]
        stretches = torch.tensor(spans, dtype=torch.long).view(-1, 3)
        judged = _judged(lesson, headed)
        if not is_whole:  # any word of a name will do as an antecedent
            for head, (_, last) in phrase_of.items():
                rest = takewhile(lambda at: _is_name(document, at), range(head + 1, last + 1))
                chain[[at for at in rest if not chain[at]]] = int(chain[head])
        return cls(chain, judged, stretches, entity_type, relation, person)

    @property
    def head_chains(self) -> list[list[int]]:
        numbers = self.chain[self.chain > 0].unique()
        return [(self.chain == number).nonzero()[:, 0].tolist() for number in numbers]


def _judged(lesson: Lesson, headed: Sequence[Sequence[int]]) -> Tensor:
    words = lesson.document.words
    judged = torch.full((len(words),), lesson.marked == "chains")
    if lesson.marked == "pronouns":
        # Schemes differ on which noun phrases to link, but hardly on what a pronoun refers to.
        later = (at for chain in headed for at in sorted(chain)[1:])
        judged[[at for at in later if words[at].lower() in function_words()]] = True
    elif lesson.marked in ("people", "some"):
        judged[[at for chain in headed for at in chain]] = True
    return judged


def _mark_people(
    person: Tensor, lesson: Lesson, heads: Mapping[Phrase, int], headed: Sequence[Sequence[int]]
) -> None:
    """By the text's own types where they tell one person from several, and by its pronouns."""
    document = lesson.document
    words = [word.lower() for word in document.words]
    person[[at for at, word in enumerate(words) if word in _IT]] = 0
    if lesson.marked in ("people", "some", "kinds"):
        for phrase, head in heads.items():
            person[head] = document.entity_types.get(phrase) == "person"
        return
    for chain in headed:
        if any(words[at] in _HE_AND_SHE for at in chain):
            person[chain] = 1
        elif theys := [at for at in chain if words[at] in _THEY]:
            person[theys] = int(any(person[chain] == 1))


def _head_of_name(
    document: Document, phrase: Phrase, head: int, heads: Mapping[Phrase, int]
) -> int:
    """As Universal Dependencies has it: a name's first word, or the noun in "my cousin Theo"."""
    if document.syntax or not _is_name(document, head):
        return head

    def is_free(at: int) -> bool:
        word = document.words[at].lower()
        is_noun = word.isalpha() and word not in function_words() | TITLES
        return at >= phrase.first and is_noun and at not in heads.values()

    while is_free(head - 1) and _is_name(document, head - 1):
        head -= 1
    return head - 1 if head - 1 > phrase.first and is_free(head - 1) else head


def _is_name(document: Document, at: int) -> bool:
    word = document.words[at]
    return word[:1].isupper() and word.lower() not in function_words()
