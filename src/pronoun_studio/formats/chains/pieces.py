"""e2e's JSON Lines as BERT-based resolvers keep them: in word pieces, with a `subtoken_map`."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from pronoun_studio.domain.documents import Chain, Phrase

_BORDERS = ("[CLS]", "[SEP]", "[PAD]", "<s>", "</s>")
_MARK = re.compile("^(?:##|Ġ|▁)(?=.)|^[Ġ▁]$")


def in_words(
    pieces: Sequence[str],
    word_of: Sequence[int],
    sentence_of: Sequence[int],
    spellings: Sequence[str],
    chains: Iterable[Chain],
) -> tuple[list[list[str]], tuple[Chain, ...]]:
    """Sentences and chains. `spellings` are the whole words, if the file has them."""
    if not len(pieces) == len(word_of) == len(sentence_of):
        raise ValueError("“subtoken_map” and “sentence_map” need a number for each word piece.")
    inner = (at for at, piece in enumerate(pieces) if piece not in _BORDERS)
    sentences: dict[int, list[str]] = {}
    place: dict[int, int] = {}
    for count, (number, group) in enumerate(groupby(inner, word_of.__getitem__)):
        own = list(group)
        place |= dict.fromkeys(own, count)
        joined = "".join(_MARK.sub("", pieces[at]) for at in own)
        word = spellings[number] if 0 <= number < len(spellings) else joined
        sentences.setdefault(sentence_of[own[0]], []).append(word)

    def mention(phrase: Phrase) -> Phrase:
        if phrase.last >= len(pieces):
            raise ValueError("a mention ends past the last word piece.")
        if not (words := [place[at] for at in range(phrase.first, phrase.last + 1) if at in place]):
            raise ValueError(f"the mention {list(phrase)} holds no word.")
        return Phrase(words[0], words[-1])

    return list(sentences.values()), tuple(tuple(sorted({*map(mention, one)})) for one in chains)
