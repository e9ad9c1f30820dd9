"""A text as lower-case tokens, with the looks to either side that the rules share."""

from bisect import bisect_left
from collections.abc import Iterator

import regex

from pronoun_studio.domain.records import Span
from pronoun_studio.domain.words import TOKEN
from pronoun_studio.english import contractions, lexicon
from pronoun_studio.english.lexicon import words

CLITICS = ("'s", "'re", "'ve", "'d", "'ll")
OPENING_MARKS = ('"', "“", "‘", "*", "_", "$", "£", "€")
QUESTION_WORDS = ("what", "who", "whom", "where", "when", "why", "how", "which")

_TOKEN = regex.compile(
    r"(?<=\S)['’](?:s|re|ve|d|ll)(?![\p{L}\p{N}])"
    rf"|(?:{TOKEN})(?:-(?:{TOKEN}))*(?:(?<=n)['’]t)?|\n\s*\n|\S",
    regex.IGNORECASE,
)
_SENTENCE_ENDS = (".", "!", "?", ";", ":", "")
_BEFORE_INVERSION = (*QUESTION_WORDS, "so", "neither", "as", "than", "only", "never", "well")
_ASIDE_ENDS = {",": ",", "(": ")", "—": "—"}
_LONGEST_SENTENCE, _LONGEST_ASIDE = 60, 12


class Tokens:
    def __init__(self, text: str) -> None:
        self.text = text
        found = list(_TOKEN.finditer(text))
        typed = [token[0].lower().replace("’", "'").strip() for token in found]
        self.spans: list[Span] = []
        self._words: list[str] = []
        self.contracted: dict[Span, Span] = {}
        """For a word such as "shes", which makes two tokens: its subject."""
        for index, (token, word) in enumerate(zip(found, typed, strict=True)):
            span = Span(*token.span())
            if subject := contractions.subject_in(typed, index):
                cut = span.start + len(subject)
                self.contracted[span] = Span(span.start, cut)
                self.spans += [Span(span.start, cut), Span(cut, span.end)]
                self._words += [subject, f"'{word.removeprefix(subject)}"]
            else:
                self.spans.append(span)
                self._words.append(contractions.spelled_out(word))

    def __getitem__(self, index: int) -> str:
        """Empty past either end of the text, and at a paragraph break."""
        return self._words[index] if 0 <= index < len(self._words) else ""

    def around(self, span: Span) -> tuple[int, int]:
        """The tokens before and after a span."""
        return bisect_left(self.spans, (span.start,)) - 1, bisect_left(self.spans, (span.end,))

    def is_content_word(self, index: int) -> bool:
        return self[index][:1].isalnum() and self[index] not in lexicon.function_words() - {"like"}

    def rest_of_sentence(self, index: int) -> Iterator[int]:
        for at in range(index, index + _LONGEST_SENTENCE):
            if self[at] in _SENTENCE_ENDS:
                return
            yield at

    def sentence_start(self, index: int) -> int:
        earlier = range(index, index - _LONGEST_SENTENCE, -1)
        return next((at for at in earlier if self[at - 1] in _SENTENCE_ENDS), earlier[-1])

    def past_adverbs(self, index: int) -> int:
        while lexicon.is_adverb(self[index]) or self[index] == "only":
            index += 1
        return index

    def verb_slot(self, index: int) -> int:
        """From just after a subject, past adverbs, "herself", "kind of" and asides."""
        while True:
            index = self.past_adverbs(index)
            word = self[index]
            if word.endswith(("self", "selves")) or word in ("all", "both", "each", "either"):
                index += 1
            elif f"{word}-{self[index + 1]}" in words("asides"):
                index += 2
            elif word in _ASIDE_ENDS:
                ends = (
                    at for at in self.rest_of_sentence(index + 1) if self[at] == _ASIDE_ENDS[word]
                )
                if (end := next(ends, None)) is None or end - index > _LONGEST_ASIDE:
                    return index
                index = end + 1
            else:
                return index

    def is_inverted(self, before: int, after: int) -> bool:
        """As in "does she", "isn't she?" and "so is she", but not "the thing is she left"."""
        helper, lead, following = self[before], self[before - 1], self[self.past_adverbs(after)]
        contracted = helper in CLITICS and lead in QUESTION_WORDS
        if not (contracted or lexicon.is_auxiliary(helper) or helper in words("modals")):
            return False
        has_own_verb = (
            following in CLITICS
            or (lexicon.is_auxiliary(following) and following not in ("have", "do"))
            or (lexicon.is_finite_modal(following) and following != "had")
            or (lexicon.is_present(following, plural=False) and not lexicon.is_be(helper))
        )
        opens_clause = not lead[:1].isalnum() or lead in (
            *_BEFORE_INVERSION,
            *words("coordinators"),
        )
        asks = self[max(self.rest_of_sentence(after), default=after - 1) + 1] == "?"
        return (opens_clause or asks) and not has_own_verb

    def starts_sentence(self, span: Span) -> bool:
        before = self.around(span)[0]
        while self[before] in (*OPENING_MARKS, "(", "”", "'"):
            before -= 1
        return self[before] in (".", "!", "?", "")

    def shouts(self, span: Span) -> bool:
        """Whether the words around a span are in capitals."""
        near = self.text[max(span.start - 15, 0) : span.start] + self.text[span.end : span.end + 15]
        return near.isupper() and sum(map(str.isupper, near)) > 2
