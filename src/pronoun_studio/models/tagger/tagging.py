"""Joins the network's judgement with the sets that are known or stated."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from pronoun_studio.domain.documents import Sentences, flatten
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.english.pronoun_forms import CASES, Case
from pronoun_studio.models.tagger.network import Output, Spelling, TaggerNetwork
from pronoun_studio.pronouns.sets import (
    STEM_KINDS,
    PronounSet,
    form_key,
    ordinary_words,
    shipped_sets,
    uncommon_words,
)
from pronoun_studio.pronouns.tagged import Agreeing, Knowledge, Origin, Pronoun

BONUSES = {
    "unambiguous": 8.0,  # "xyr" and "bunself" are hardly ever anything else
    "in use": 3.0,  # an everyday word, such as "per", whose set is stated or plainly in the text
    "uncommon": 1.5,  # a rare word, such as "fae", that is also a pronoun
    "reflexive": 3.0,  # "fern" and "ferns" in a text that has "fernself"
}
"""What knowing a form adds to the network's log-odds. Context can overrule it: "the fae stole it".

The network learns from invented sets only, so it cannot know the real ones, or those that a user
adds. The sizes were chosen, not learnt. The model card measures what each is worth.
"""
_STANDARD_SUBJECTS = ("he", "she", "they")


@torch.no_grad()
def tag(
    network: TaggerNetwork,
    features: Tensor,
    sentences: Sentences,
    knowledge: Knowledge | None,
) -> list[Pronoun]:
    """Find a text's pronouns, with their cases and verbs, from the encoder's `features`.

    With `knowledge` None, even the neopronouns that ship are left to the network.
    """
    words = flatten(sentences)
    if not words:
        return []
    spelling = Spelling.of([sentences]).to(features.device)
    output = network(features, spelling)
    pronouns = _pronouns(output, words, _Lexicon(words, knowledge))
    subjects = [pronoun.word for pronoun in pronouns if pronoun.case == "subjective"]
    pairs, scores = network.verbs(output.words, spelling.family.new_tensor(subjects), spelling)
    verbs: dict[int, list[Agreeing]] = defaultdict(list)
    taken = {pronoun.word for pronoun in pronouns}
    chosen = zip(scores[scores > 0].tolist(), pairs[scores > 0].tolist(), strict=True)
    for _, (subject, verb) in sorted(chosen, reverse=True):
        if verb not in taken:  # a verb follows the subject that it fits best
            taken.add(verb)
            verbs[subject].append(Agreeing(verb, bool(output.have[verb] > 0)))
    return [replace(pronoun, verbs=tuple(sorted(verbs[pronoun.word]))) for pronoun in pronouns]


def _pronouns(output: Output, words: Sequence[str], lexicon: "_Lexicon") -> list[Pronoun]:
    keys = list(map(form_key, words))
    bonus = output.pronoun.new_tensor([lexicon.bonus.get(key, 0.0) for key in keys])
    chances = (output.pronoun + bonus).sigmoid().tolist()
    personal = output.personal.sigmoid().tolist()
    pronouns = []
    for at, key in enumerate(keys):
        source, chance = lexicon.sets.get(key), chances[at]
        origin: Origin = "new"
        if source and source.subjective in _STANDARD_SUBJECTS:
            origin, chance = "standard", 1.0
        elif source and source.is_standard:  # it/its or one/one's, stated as someone's own
            origin, chance = "known", personal[at]
        elif chance <= 0.5 or (key in function_words() and not source):
            may_be_a_name = words[at].istitle() and key not in function_words()
            origin, chance, source = "other", 0.0 if may_be_a_name else personal[at], None
        elif source:
            origin = "known"
        is_name = key in lexicon.names and (origin == "new" or words[at].istitle())
        if chance > 0.5 and key.strip() and not (is_name and origin in ("known", "new")):
            before_clitic = origin in ("known", "new") and keys[at + 1 : at + 2] == ["'s"]
            scores = dict(zip(CASES, output.case[at].tolist(), strict=True))
            case = max(_possible_cases(key, source, before_clitic), key=scores.__getitem__)
            has_clitic = before_clitic and case.startswith("possessive")
            if has_clitic and not "".join(keys[at + 2 : at + 3])[:1].isalnum():
                case = "possessive_pronoun"  # no noun follows: "it was bun's."
            pronouns.append(Pronoun(at, case, origin, chance, source, has_clitic=has_clitic))
    return _without_names(pronouns, words)


def _without_names(pronouns: Sequence[Pronoun], words: Sequence[str]) -> list[Pronoun]:
    """Drop capitalised new subjects and objects, which are most often names.

    One stays if the text has a new form in lower case that begins alike: "Qe lost qir hat".
    """
    new = [pronoun for pronoun in pronouns if pronoun.origin == "new"]
    initials = {words[pronoun.word][0] for pronoun in new}
    return [
        pronoun
        for pronoun in pronouns
        if pronoun.origin != "new"
        or words[pronoun.word][0].lower() in initials
        or (pronoun.case not in ("subjective", "objective") and not pronoun.has_clitic)
    ]


def _possible_cases(key: str, source: PronounSet | None, before_clitic: bool) -> Sequence[Case]:
    """Before "'s" stands a subject, as in "bun's late", or the stem of a possessive."""
    spellings = (key, f"{key}s", f"{key}'s") if before_clitic else (key,)
    fitting = [case for case in CASES if not source or form_key(source.form(case)) in spellings]
    return [
        c for c in fitting if not before_clitic or c not in ("objective", "reflexive")
    ] or fitting


class _Lexicon:
    """The forms that are known in one text."""

    def __init__(self, words: Sequence[str], knowledge: Knowledge | None) -> None:
        self.sets: dict[str, PronounSet] = {}
        self.bonus: dict[str, float] = {}
        self.names: set[str] = set()
        """Of the stated people. Someone called Fae is no pronoun, unless that set is stated too."""
        for forms in shipped_sets():
            if forms.subjective in _STANDARD_SUBJECTS:
                self._add(forms, in_use=True)
        if knowledge is None:
            return
        present = set(map(form_key, words))
        stated = knowledge.stated_sets(words)
        names = " ".join(name for said in knowledge.statements for name in said.names).split()
        self.names = set(map(form_key, names)) - {key for forms in stated for key in forms.key}
        for forms in (*stated, *(s for s in knowledge.sets if not s.is_standard)):
            self._add(forms, in_use=True)
        neo = [forms for forms in shipped_sets() if not forms.is_standard]
        for forms in sorted(neo, key=lambda forms: -len(present & set(forms.key))):
            in_use = any(_is_unambiguous(forms, key) for key in present & set(forms.key))
            self._add(forms, in_use=in_use)

        reflexives = present - {forms.key[-1] for forms in shipped_sets()}
        for stem in (key.removesuffix("self") for key in reflexives if key.endswith("self")):
            if stem in present and stem not in function_words():
                for key in (stem, f"{stem}s"):
                    self.bonus.setdefault(key, BONUSES["reflexive"])

    def _add(self, forms: PronounSet, *, in_use: bool) -> None:
        for key in forms.key:
            self.sets.setdefault(key, forms)
            reason = "in use" if in_use else "uncommon" if key in uncommon_words() else ""
            bonus = BONUSES.get("unambiguous" if _is_unambiguous(forms, key) else reason, 0.0)
            self.bonus[key] = max(self.bonus.get(key, 0.0), bonus)


def _is_unambiguous(forms: PronounSet, key: str) -> bool:
    """Whether a form is hardly ever anything but a pronoun."""
    if forms.kind in STEM_KINDS:
        return key == forms.key[-1]
    return key not in ordinary_words() | function_words()
