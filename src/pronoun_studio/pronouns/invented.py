"""Invents pronoun sets of every kind: some to train the tagger on, and others to test it with."""

import random
import zlib
from collections import Counter
from collections.abc import Iterable

from pronoun_studio.domain.documents import Document
from pronoun_studio.english import lexicon
from pronoun_studio.pronouns.sets import STEM_KINDS, PronounSet, shipped_sets
from pronoun_studio.runtime.errors import InputError

INVENTED_KINDS = ("neo", *STEM_KINDS)

_ONSETS = (
    "",
    *"bcdfghjklmnpqrstvwxyz",
    *["ch", "dh", "fl", "jh", "kh", "kr", "ph", "qu", "sh", "sk", "th", "tz", "vr", "xh", "zh"],
)
_VOWELS = ("a", "ae", "ay", "e", "e", "ee", "ei", "ey", "i", "ie", "o", "oe", "u", "y", "ye")
_INNER_VOWELS = ("a", "ae", "e", "ei", "i", "o", "u", "y")
_EMOJI = (*range(0x1F330, 0x1F380), *range(0x1F400, 0x1F440), *range(0x1F980, 0x1F9AF), 0x2728)
_TRIES = 10_000


class Inventor:
    """Invents sets, with nouns and names from a corpus. No form is one that the product ships.

    With `held_out`, it draws only on the forms that are kept out of training.
    """

    def __init__(self, corpus: Iterable[Document], rng: random.Random, *, held_out: bool) -> None:
        self._rng, self._held_out = rng, held_out
        nouns, names, counts = set[str](), set[str](), Counter[str]()
        for document in corpus:
            counts.update(word.lower() for word in document.words)
            for before, word in zip(document.words, document.words[1:], strict=False):
                if word.isalpha() and 2 < len(word) < 8 and not word.endswith("s"):
                    if word.islower() and before in ("a", "the"):
                        nouns.add(word)
                    elif word.istitle() and before.islower() and before != "the":
                        names.add(word)
        frequent = {word for word, count in counts.items() if count * 4000 > counts.total() > 4000}
        shipped = {form for pronouns in shipped_sets() for form in pronouns.key}
        self._taken = shipped | frequent | lexicon.function_words()
        self._nouns, self._names = sorted(nouns), sorted(names - {n.title() for n in nouns})

    def invent(self, kind: str) -> PronounSet:
        """A new set of one of INVENTED_KINDS."""
        for _ in range(_TRIES):
            new = self._neo() if kind == "neo" else PronounSet.from_stem(self.stem(kind), kind)
            telling = new.key[: 3 if kind == "neo" else 1]
            if all(map(self._is_ours, telling)) and self._taken.isdisjoint(new.key):
                return new
        raise InputError(f"The corpus has too few different words to invent {kind} sets from.")

    def stem(self, kind: str) -> str:
        """A random stem for a set of that kind."""
        rng = self._rng
        made_up = rng.choice(_ONSETS) + rng.choice(_VOWELS) + rng.choice(("", *"bklmnprtxz"))
        match kind:
            case "emojiself":
                return chr(rng.choice(_EMOJI))
            case "numberself":
                return str(rng.randrange(rng.choice((10, 100, 1000))))
            case "nameself":
                return rng.choice(self._names) if self._names else made_up.title()
            case "nounself" if self._nouns and rng.random() < 0.85:
                return rng.choice(self._nouns)
        return made_up

    def _neo(self) -> PronounSet:
        """Most real sets echo he/him/his, she/her/her or they/them/their."""
        pick = self._rng.choice
        onset = pick(_ONSETS)
        subject = onset + pick(_VOWELS)
        inner = pick((subject, onset + pick(_INNER_VOWELS)))
        objective = inner + pick("mmmrrrn")
        possessive = pick((inner, onset + pick(_INNER_VOWELS))) + pick("rrrs")
        possessive = pick((possessive, objective)) if objective.endswith("r") else possessive
        alone = possessive.removesuffix("s") + "s"
        reflexive = pick((objective, possessive.removesuffix("s"))) + "self"
        return PronounSet(subject, objective, possessive, alone, reflexive)

    def _is_ours(self, form: str) -> bool:
        """A third of all forms is kept out of training, whatever the corpus and the seed."""
        return (zlib.crc32(form.encode()) % 3 == 0) == self._held_out
