"""The labels of “it” that follow from a treebank with coreference in GUM's scheme."""

from collections.abc import Sequence

from pronoun_studio.domain.documents import Document, Phrase, Syntax
from pronoun_studio.domain.it_labels import CLAUSAL, NOMINAL, PLEONASTIC, LabelledIts

_PRONOUN_TAGS = ("PRP", "PRP$", "DT", "WDT", "WP")


def labelled_its(document: Document) -> LabelledIts:
    """Label each “it” that the annotation settles. One in a chain of pronouns alone gets none."""
    syntax = document.syntax or ()
    chain_of = {phrase: chain for chain in document.chains or () for phrase in chain}
    labels = {}
    for at, word in enumerate(syntax):
        if document.words[at].lower() != "it" or word.tag != "PRP":
            continue
        chain = chain_of.get(Phrase(at, at), ())
        kinds = [(phrase.first < at, _kind(syntax, phrase)) for phrase in chain]
        before = [kind for is_earlier, kind in kinds if kind and is_earlier]
        after = [kind for is_earlier, kind in kinds if kind and not is_earlier]
        # The scheme marks every phrase that refers, so an unmarked "it" is an idiom or the weather.
        if word.relation.startswith("expl") or not chain:
            labels[at] = PLEONASTIC
        elif before:
            labels[at] = before[-1]
        elif after[:1] == [CLAUSAL] and chain[0].first == at:  # a cleft
            labels[at] = PLEONASTIC
    return LabelledIts(document.bare(), labels)


def _kind(syntax: Sequence[Syntax], phrase: Phrase) -> str | None:
    """What a pronoun with this antecedent is. None if this is a pronoun itself."""
    inside = range(phrase.first, phrase.last + 1)
    head = next((at for at in inside if syntax[at].head not in inside), phrase.first)
    relations = {syntax[at].relation.partition(":")[0] for at in inside if syntax[at].head == head}
    if syntax[head].tag.startswith(("VB", "MD")) or relations & {"cop", "nsubj"}:
        return CLAUSAL
    return None if syntax[head].tag in _PRONOUN_TAGS else NOMINAL
