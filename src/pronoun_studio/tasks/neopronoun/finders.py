"""Finds the forms of pronoun sets, and the declarations that hold a neopronoun.

A *sign* shows that a set is meant: a declaration, a reflexive or an unmistakable form. A form that
is also an ordinary word (em, per, moth) counts only near a sign of its set.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from pronoun_studio.domain.records import Span, token_type
from pronoun_studio.domain.text import outside_links
from pronoun_studio.english import lexicon as english
from pronoun_studio.mining.byte_patterns import WORD_START
from pronoun_studio.mining.search import BytePattern, Lexicon
from pronoun_studio.pronouns.membership import read_declaration, set_of_reflexive
from pronoun_studio.pronouns.sets import ordinary_words, uncommon_words
from pronoun_studio.tasks.neopronoun.declarations import (
    Chain,
    Declarations,
    chains_in,
    passages_around,
    unlinked,
)
from pronoun_studio.tasks.neopronoun.reflexives import reflexive_spans, stem_of
from pronoun_studio.tasks.neopronoun.vocabulary import Vocabulary, Words

_REACH = 500
"""How many characters away a sign holds."""
_LINE_BREAK, _LINE_BREAK_BY_WORD = 100, 250
"""What a break counts as, since it may end a comment: for moth, and for a word such as em."""
_MARGIN = 100
"""More than the longest form."""
_BREAKS = re.compile(r"\n\s*")
_FINITE_VERBS = "is|was|has|had|does|did|says|said|will|would|can"
_NEXT_WORD = re.compile(r" ([A-Za-z]+(?:['’]t)?)(?![^\W_])")
# I've; co-op and vis-a-vis; ze.example; Gen Xer
_BOUND_BEFORE = regex.compile(r"(?i)(?<=\w['’.\-]|\bgen(?:eration)? )")
_BOUND_AFTER = re.compile(r"[-.]\w")
# get 'em
_ELIDED = regex.compile(r"(?<=['’‘])[aeiou]\w?+(?![.,]?['’]|\w)")
# No pronoun follows one: a moth, my trueself
_AFTER_DETERMINER = regex.compile(r"(?i)(?<=\b(?:an?|the|my|your|our|his|its|their) )")


class Sign(NamedTuple):
    """A place that shows a set, and the forms that it vouches for."""

    span: Span
    forms: set[str]


class KnownSets:
    """Finds the forms and declarations of a lexicon's sets, and of those that a post shows."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._known = known = Vocabulary(lexicon)
        self._declarations = Declarations(known)
        forms = {form for form in known.distinctive if not stem_of(form)}
        self._signs, self._hints = Words(forms), Words(forms | known.uncommon)
        subjects = "|".join(sorted(known.uncommon)) or "(?!)"
        self._subject = re.compile(
            rf"(?<![a-z0-9'’])(?:{subjects}) (?:{_FINITE_VERBS})(?![a-z0-9])",
            re.IGNORECASE | re.ASCII,
        )
        self._listed = {form for known_set in lexicon.sets for form in known_set.key}
        self._passages = passages_around(self.byte_patterns())

    def spans(self, text: str) -> list[Span]:
        """Declarations, each as one span, and the forms that stand outside them."""
        passages = [p for p in self._passages(text) if self._may_hold_a_sign(text[slice(*p)])]
        signs, doubted = self._signs_in(text, passages) if passages else ([], set())
        found = [sign.span for sign in signs]
        for sign, is_known in self._reflexives(text):
            signs.append(sign)
            if is_known:
                found.append(sign.span)
        if not signs:
            return []
        # Every one of those has been found already, which spares most texts a second reading.
        certain = self._known.distinctive - doubted
        found += self._near(text, [Sign(span, forms - certain) for span, forms in signs])
        return list(_joined(found))

    def _may_hold_a_sign(self, passage: str) -> bool:
        lowered = token_type(passage)
        if self._declarations.may_be_in(lowered):
            return True
        return self._hints.may_be_in(lowered) and (
            self._signs.may_be_in(lowered) or self._subject.search(lowered) is not None
        )

    def _signs_in(self, text: str, passages: Iterable[Span]) -> tuple[list[Sign], set[str]]:
        """The signs but for reflexives, and the known forms that stand somewhere as no sign."""
        signs, doubted, is_shouted = list[Sign](), set[str](), text.isupper()
        family = self._known.family
        for chain in unlinked(text, (c for p in passages for c in chains_in(text, p, family))):
            for run in self._declarations.in_chain(text, chain):
                signs.append(Sign(run.span, self._declared_forms(run.words)))
            for span, word in zip(*chain, strict=True):
                if word in family and not stem_of(word) and _stands_alone(text, span):
                    if self._is_sign(text, span, word, is_shouted):
                        signs.append(Sign(span, family[word]))
                    else:
                        doubted.add(word)
        return signs, doubted

    def _is_sign(self, text: str, span: Span, word: str, is_shouted: bool) -> bool:
        if len(word) <= 3 and text[span.start : span.end].isupper() and not is_shouted:
            return False  # XE and AE are abbreviations
        if _AFTER_DETERMINER.match(text, span.start) and word not in self._listed:
            return False
        if word not in self._known.distinctive:
            return word in self._known.uncommon and bool(self._subject.match(text, span.start))
        following = _NEXT_WORD.match(text, span.end) if len(word) == 2 else None
        if not following:
            return True
        # Two letters say little: "Xe Services" is a name, and "ze butter" an accent.
        is_doubtful = word == "ze" or (following[1].istitle() and following[1] != "I")
        return not is_doubtful or _can_follow_subject(following[1])

    def _declared_forms(self, words: list[str]) -> set[str]:
        known = self._known
        _, sets = read_declaration("/".join(words), known.sets)
        forms = {form for pronouns in sets for form in known.forms_of(pronouns)}.union(words)
        unknown = forms - known.family.keys()
        return forms - known.standard - {form for form in unknown if _is_too_common(form)}

    def _reflexives(self, text: str) -> Iterator[tuple[Sign, bool]]:
        """Each with whether it is a form of a known set."""
        known = self._known
        words = {
            span: word
            for span in reflexive_spans(text)
            if (word := token_type(text[slice(*span)])) not in known.stop_list
        }
        for span in outside_links(text, words) if words else ():
            if (word := words[span]) in known.standard:
                continue
            if forms := known.family.get(word) or known.family.get(f"{stem_of(word)}self"):
                yield Sign(span, forms), word in known.distinctive and _stands_alone(text, span)
            elif (new := set_of_reflexive(word)) and not (
                _is_too_common(new.subjective) or _AFTER_DETERMINER.match(text, span.start)
            ):
                yield Sign(span, {*new.key[:-1], *known.family.get(new.subjective, ())}), False

    def _near(self, text: str, signs: list[Sign]) -> Iterator[Span]:
        """The forms within reach of a sign. One that is a verb's subject carries the sign on."""
        blocks: dict[int, dict[str, list[tuple[Span, Chain]]]] = {}
        forms = {form for sign in signs for form in sign.forms}
        while signs:
            sign = signs.pop()
            first, last = max(sign.span.start // _REACH - 1, 0), sign.span.end // _REACH + 1
            for start in range(first * _REACH, min((last + 1) * _REACH, len(text)), _REACH):
                block = slice(start, start + _REACH + _MARGIN)
                if start not in blocks and Words(sign.forms).may_be_in(token_type(text[block])):
                    blocks[start] = _forms_in_block(text, start, forms)
                for word, places in blocks.get(start, {}).items():
                    if word not in sign.forms:
                        continue
                    near = [place for place in places if _is_near(text, sign.span, place[0], word)]
                    places[:] = [place for place in places if place not in near]
                    for span, chain in near:
                        runs = self._declarations.runs(text, chain, sign.forms)
                        yield next((r.span for r in runs if r.span.overlaps(span)), span)
                        if _is_subject(text, span):
                            signs.append(Sign(span, sign.forms))

    def byte_patterns(self) -> list[BytePattern]:
        """The prefilter, but for reflexives."""
        patterns, start = self._declarations.byte_patterns(), WORD_START.replace("[^", "[^'")
        if subjects := "|".join(sorted(self._known.uncommon)):
            patterns.append(BytePattern(f"{start}(?:{subjects}) (?:{_FINITE_VERBS})[^a-z0-9]"))
        return patterns


def _forms_in_block(text: str, start: int, forms: set[str]) -> dict[str, list[tuple[Span, Chain]]]:
    """The forms that begin in a stretch of text and may be pronouns there, with their chains."""
    block, places = range(start, start + _REACH), defaultdict(list)
    with_margins = Span(max(start - _MARGIN, 0), block.stop + _MARGIN)
    for chain in unlinked(text, chains_in(text, with_margins, forms)):
        for span, word in zip(*chain, strict=True):
            is_ordinary = any(cue.match(text, span.start) for cue in (_AFTER_DETERMINER, _ELIDED))
            if span.start in block and _stands_alone(text, span) and not is_ordinary:
                places[word].append((span, chain))
    return places


def _is_near(text: str, sign: Span, span: Span, word: str) -> bool:
    start, end = min(sign.end, span.end), max(sign.start, span.start)
    is_everyday = word in ordinary_words() and word not in uncommon_words()
    cost = _LINE_BREAK_BY_WORD if is_everyday else _LINE_BREAK
    return end - start + cost * len(_BREAKS.findall(text, start, end)) <= _REACH


def _is_too_common(form: str) -> bool:
    """Whether a form of an unknown set would be found all over the place."""
    is_letter_or_number = form.isascii() and (len(form) == 1 or form.isdigit())
    return is_letter_or_number or form in english.function_words()


def _stands_alone(text: str, span: Span) -> bool:
    return not (_BOUND_BEFORE.match(text, span.start) or _BOUND_AFTER.match(text, span.end))


def _is_subject(text: str, span: Span) -> bool:
    """Whether a singular or past verb follows. A noun would need an article: "moth said"."""
    following = _NEXT_WORD.match(text, span.end)
    if not following or text[span.end - 1] == "s":
        return False
    word = following[1].replace("’", "'")
    base = english.agree(word, plural=True)
    is_present = base != word and base in english.words("verbs", "reporting_verbs")
    is_helper = english.is_finite_modal(word) or english.is_auxiliary(word, plural=False)
    return is_present or is_helper or english.is_past(word)


def _can_follow_subject(word: str) -> bool:
    if word.istitle():
        return word.lower() in english.function_words()
    word = english.plain(word)
    is_listed = word in english.function_words() or word in english.words("verbs", "unchanging")
    is_inflected = english.is_past(word) or english.is_present(word, plural=False)
    return is_listed or is_inflected or english.is_adverb(word) or word == "pronoun"


def _joined(spans: Iterable[Span]) -> Iterator[Span]:
    """In order, with those that overlap made one."""
    start = end = 0
    for span in sorted(spans):
        if span.start >= end:
            if end:
                yield Span(start, end)
            start = span.start
        end = max(end, span.end)
    if end:
        yield Span(start, end)
