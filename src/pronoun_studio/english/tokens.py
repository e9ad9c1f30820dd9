"""A text as lower-case tokens, with the questions about a token's context that the rules share."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence

import regex

from pronoun_studio.domain.documents import Sentences, flatten, sentence_bounds
from pronoun_studio.domain.records import Span
from pronoun_studio.domain.words import TOKEN
from pronoun_studio.english import lexicon
from pronoun_studio.english.lexicon import CLITICS, QUESTION_WORDS, words
from pronoun_studio.english.pronoun_forms import is_reflexive

OPENING_MARKS = ('"', "“", "‘", "*", "_", "$", "£", "€")

_TOKEN = (
    r"(?i)(?<=\S)['’](?:s|re|ve|d|ll)(?![\p{L}\p{N}])"
    rf"|(?:{TOKEN})(?:-(?:{TOKEN}))*(?:(?<=n)['’]t)?|\n\s*\n|\S"
)
_SENTENCE_ENDS = (".", "!", "?", ";", ":", "")
_BEFORE_INVERSION = (*QUESTION_WORDS, "so", "neither", "as", "than", "only", "never", "well")
_ASIDE_ENDS = {",": ",", "(": ")", "—": "—"}
_LONGEST_SENTENCE, _LONGEST_ASIDE = 60, 12


class Tokens:
    """A text's words, clitics and marks, by index. `pronouns.sets.tokenize` makes one.

    `contractions` gives the subject of each contraction that may be typed without its apostrophe:
    with {"shes": "she"}, "shes" is read as "she" and "'s".
    """

    def __init__(self, text: str, contractions: Mapping[str, str]) -> None:
        self.text = text
        self.spans: list[Span] = []
        self.contracted: dict[Span, Span] = {}
        """For a word such as "shes", which makes two tokens: its subject."""
        self._words: list[str] = []
        self._past_adverbs: dict[int, int] = {}
        self._verb_slots: dict[int, int] = {}
        spans = [Span(*match.span()) for match in regex.finditer(_TOKEN, text)]
        typed = [lexicon.plain(text[start:end]).strip() for start, end in spans]
        for index, (span, word) in enumerate(zip(spans, typed, strict=True)):
            if (subject := contractions.get(word)) and _is_contraction(typed, index):
                cut = span.start + len(subject)
                self.contracted[span] = Span(span.start, cut)
                self.spans += [Span(span.start, cut), Span(cut, span.end)]
                self._words += [subject, f"'{word.removeprefix(subject)}"]
            else:
                self.spans.append(span)
                self._words.append(with_apostrophe(word))

    def __getitem__(self, index: int) -> str:
        """Empty past either end of the text, and at a paragraph break."""
        return self._words[index] if 0 <= index < len(self._words) else ""

    def around(self, span: Span) -> tuple[int, int]:
        """The indexes of the tokens before and after a span."""
        return bisect_left(self.spans, (span.start,)) - 1, bisect_left(self.spans, (span.end,))

    def is_content_word(self, index: int) -> bool:
        """Whether the token is a word, and no function word."""
        return self[index][:1].isalnum() and not lexicon.is_function_word(self[index])

    def rest_of_sentence(self, index: int) -> Iterator[int]:
        """The indexes from `index` up to the mark that ends the sentence."""
        for at in range(index, index + _LONGEST_SENTENCE):
            if self[at] in _SENTENCE_ENDS:
                return
            yield at

    def sentence_start(self, index: int) -> int:
        """The index of the first token of this token's sentence."""
        earlier = range(index, index - _LONGEST_SENTENCE, -1)
        return next((at for at in earlier if self[at - 1] in _SENTENCE_ENDS), earlier[-1])

    def past_adverbs(self, index: int) -> int:
        """The first token from `index` on that is no adverb."""
        return _skip(index, self._past_adverb, self._past_adverbs)

    def verb_slot(self, index: int) -> int:
        """Where the verb stands, if a subject ends just before `index`."""
        return _skip(index, self._past_insertion, self._verb_slots)

    def is_inverted(self, before: int, after: int) -> bool:
        """Whether the word between two tokens is a subject that follows its verb.

        It is in "does she", "isn't she?" and "so is she", but not in "the thing is she left".
        """
        auxiliary, lead, following = self[before], self[before - 1], self[self.past_adverbs(after)]
        contracted = auxiliary in CLITICS and lead in QUESTION_WORDS
        if not (contracted or lexicon.is_auxiliary(auxiliary) or auxiliary in words("modals")):
            return False
        is_be = auxiliary.removesuffix("n't") in ("is", "are", "was", "were")
        has_own_verb = (
            following in CLITICS
            or (lexicon.is_auxiliary(following) and following not in ("have", "do"))
            or (lexicon.is_finite_modal(following) and following != "had")
            or (lexicon.is_present(following, plural=False) and not is_be)
        )
        opens = not lead[:1].isalnum() or lead in _BEFORE_INVERSION or lead in words("coordinators")
        asks = self[max(self.rest_of_sentence(after), default=after - 1) + 1] == "?"
        return (opens or asks) and not has_own_verb

    def starts_sentence(self, span: Span) -> bool:
        """Whether only opening marks stand between a sentence's start and the span."""
        before = self.around(span)[0]
        while self[before] in (*OPENING_MARKS, "(", "”", "'"):
            before -= 1
        return self[before] in (".", "!", "?", "")

    def shouts(self, span: Span) -> bool:
        """Whether the words around a span are in capitals."""
        near = self.text[max(span.start - 15, 0) : span.start] + self.text[span.end : span.end + 15]
        return near.isupper() and sum(map(str.isupper, near)) > 2

    def _past_adverb(self, index: int) -> int:
        return index + 1 if lexicon.is_adverb(self[index]) or self[index] == "only" else index

    def _past_insertion(self, index: int) -> int:
        """Steps over adverbs, and then over one "herself", "kind of" or aside."""
        word = self[index := self.past_adverbs(index)]
        if is_reflexive(word) or word in (*lexicon.FLOATING_QUANTIFIERS, "either"):
            return index + 1
        if f"{word}-{self[index + 1]}" in words("asides"):
            return index + 2
        for at in self.rest_of_sentence(index + 1) if word in _ASIDE_ENDS else ():
            if self[at] == _ASIDE_ENDS[word] and at - index <= _LONGEST_ASIDE:
                return at + 1
        return index


def openers(sentences: Sentences) -> set[int]:
    """The words that take a capital by their place: first in a sentence or a quotation."""
    words = flatten(sentences)
    first = {
        next((at for at in range(start, end) if words[at] not in (*OPENING_MARKS, "(")), start)
        for start, end in sentence_bounds(sentences)
    }
    quoted = (at for at in range(2, len(words)) if words[at - 1] == "“" or words[at - 2] == ":")
    return first | {at for at in quoted if words[at - 1] in ('"', "“")}


def with_apostrophe(word: str) -> str:
    """Spell a negative such as "dont" as "don't". Any other word stays as it is."""
    negative = f"{word.removesuffix('nt')}n't"
    is_known = lexicon.is_auxiliary(negative) or negative in words("modals")
    return negative if word.endswith("nt") and is_known else word


def _skip(index: int, step: Callable[[int], int], ends: dict[int, int]) -> int:
    """Step until that leads no further. `ends` remembers, so that no run is walked twice."""
    passed = []
    while index not in ends and (following := step(index)) != index:
        passed.append(index)
        index = following
    end = ends.get(index, index)
    ends.update(dict.fromkeys(passed, end))
    return end


def _is_contraction(typed: Sequence[str], index: int) -> bool:
    """Tells "hell come" from "what the hell"."""
    lead, previous = ["", "", *typed[max(index - 2, 0) : index]][-2:]
    if previous in lexicon.ARTICLES:
        return False
    if typed[index] not in words("words_like_contractions"):
        return True
    verb = next((word for word in typed[index + 1 : index + 4] if not lexicon.is_adverb(word)), "")
    is_be, is_listed = verb in ("be", "been"), verb in words("verbs")
    if previous in ("and", "or", "nor"):  # heaven and hell have
        return is_be or (lead == "," and is_listed)
    opens_clause = not previous[:1].isalnum() or previous in words(
        "coordinators", "subordinators", "reporting_verbs", "sentence_adverbs"
    )
    return opens_clause and (is_be or is_listed)
