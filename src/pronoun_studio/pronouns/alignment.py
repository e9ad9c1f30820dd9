"""Carries chains over to the same text in other words, or with other pronouns."""

from bisect import bisect_left, bisect_right
from functools import cache
from itertools import accumulate

from pronoun_studio.domain.detokenize import unescape
from pronoun_studio.domain.documents import Chain, Document, Phrase, with_words
from pronoun_studio.domain.records import Span
from pronoun_studio.english import lexicon
from pronoun_studio.pronouns.catalogue import shipped_sets
from pronoun_studio.pronouns.rewriting import Rewritten


def same_text(one: Document, other: Document) -> bool:
    return "".join(_squeezed(one)) == "".join(_squeezed(other))


def chains_over(target: Document, source: Document) -> tuple[Chain, ...] | None:
    """The source's chains in the target's words, or None if they are not of one text.

    Another system may have read other pronouns, so those and their verbs may differ.
    """
    chains = source.chains or ()
    if source.sentences is None:
        fits = all(p.last < len(target.words) for chain in chains for p in chain)
        return chains if fits or target.sentences is None else None
    if target.sentences is None or source.words == target.words:
        return chains
    if same_text(target, source):
        ours, theirs = (
            list(accumulate(map(len, _squeezed(d)), initial=0)) for d in (target, source)
        )
        last_word = len(target.words) - 1

        def moved(phrase: Phrase) -> Phrase:
            first = min(bisect_right(ours, theirs[phrase.first]) - 1, last_word)
            return Phrase(first, max(bisect_left(ours, theirs[phrase.last + 1]) - 1, first))

        return tuple(tuple(sorted(set(map(moved, chain)))) for chain in chains)
    if len(source.words) != len(target.words):
        return None
    return chains if all(map(_may_be_retold, source.words, target.words)) else None


def retold(document: Document, result: Rewritten) -> Document:
    """The document after rewriting, in the same words and with the same chains."""
    ends = [edit.old.end for edit in result.edits]

    def moved(offset: int) -> int:
        done = bisect_right(ends, offset)
        if done < len(ends) and result.edits[done].old.start < offset:
            return result.edits[done].new.end  # the "'s" of "bun's" is now part of one word
        return offset + (result.edits[done - 1].new.end - ends[done - 1] if done else 0)

    spans = tuple(Span(moved(start), moved(end)) for start, end in document.spans)
    words = {at: result.text[start:end].strip() for at, (start, end) in enumerate(spans)}
    sentences = with_words(document.sentences or (), words)
    return Document(document.key, result.text, sentences, spans, document.chains)


def _may_be_retold(one: str, other: str) -> bool:
    """The same word, a verb in the other number, or a word in the place of a pronoun."""
    pair = [word.lower().replace("’", "'") for word in (one, other)]
    is_pronoun = any(word in _retellable() for word in pair)
    return is_pronoun or len({lexicon.agree(word, plural=True) for word in pair}) == 1


@cache
def _retellable() -> frozenset[str]:
    forms = (form for one in shipped_sets() if one.is_standard for form in one.key)
    return frozenset((*forms, "prp", "prp$", "'s"))


def _squeezed(document: Document) -> list[str]:
    return ["".join(unescape(word).split()) for word in document.words or (document.text,)]
