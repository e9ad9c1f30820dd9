"""Finds the pronouns of a text that go against what its people have stated, and their fixes."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import accumulate

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.domain.records import Span
from pronoun_studio.english import lexicon
from pronoun_studio.english.tokens import openers
from pronoun_studio.pronouns.naming import NameIndex
from pronoun_studio.pronouns.people import Occasion, Person, accepted_set, usage
from pronoun_studio.pronouns.referents import as_mention
from pronoun_studio.pronouns.rewriting import Change, Rewriter, Rewritten
from pronoun_studio.pronouns.sets import PronounSet, SetIndex, form_key, ordinary_words
from pronoun_studio.pronouns.tagged import Analysis, Pronoun
from pronoun_studio.runtime.model_options import DELEX_SETS
from pronoun_studio.runtime.wording import counted, one_line, percent

CAVEAT = "Whom each pronoun refers to is a model’s guess. It misses some, and misplaces others."
PARADIGMS = (DELEX_SETS, "delex")
"""One head. The first gives a pronoun the benefit of fitting someone, and the second does not."""

# These were chosen on the development stories: see benchmarks/checking.py.
_SURE = 0.8
"""Of meaning someone whom it does not fit, for a mismatch."""
_WORTH_ASKING = 0.1
"""Of the same by context alone, for a question. If it fits a stated person, that must be sure."""
_WORTH_NAMING = 0.1
_ONE_PERSON = 0.5
"""The head's least probability that a mention stands for one person."""
_SURELY_ONE = 0.999
"""It often gives a group 0.99, since training has few of them."""
_WITHIN = 50
"""Words. Someone who was last mentioned further back is not counted into a group."""

_Meant = Person | Phrase
"""One of the people who were given, or else the first mention of someone or something."""
_Chances = dict[_Meant, float]


@dataclass(frozen=True, slots=True)
class Mismatch:
    """A pronoun that goes against what the person whom it may mean has stated."""

    person: Person
    span: Span
    changes: tuple[Change, ...]
    """The fix: the pronoun, and any verbs that agree with it."""
    confidence: float | None
    """The model's probability that its antecedents lead to this person. None before any name."""
    shared_with: tuple[str, ...] = ()
    """Whom else it may well mean. For a question, the first is someone whom it fits."""

    @property
    def doubt(self) -> str:
        """How far to trust that the pronoun is this person's."""
        return percent(self.confidence) + "".join(f", or {name}" for name in self.shared_with)

    @property
    def about(self) -> str:
        """A sentence that says what the person has stated."""
        return f"{self.person.name} has stated: {self.person.summary}."

    @property
    def as_question(self) -> str:
        """Who may be meant, such as "Sam or Maria?"."""
        return f"{' or '.join((self.person.name, *self.shared_with[:1]))}?"

    @property
    def reach(self) -> Span:
        """The span that covers the pronoun and all that its fix changes."""
        spans = [self.span, *(span for span, _ in self.changes)]
        return Span(min(span.start for span in spans), max(span.end for span in spans))


@dataclass(frozen=True, slots=True)
class Findings:
    """What a check of a text found, with its pronouns sorted by how they fared."""

    text: str
    mismatches: tuple[Mismatch, ...]
    matching: tuple[Span, ...]
    unplaced: tuple[Span, ...]
    """Pronouns that the model linked to nobody who could be checked."""
    notes: tuple[str, ...]
    """Who could not be checked, and why."""
    questions: tuple[Mismatch, ...] = ()
    """Pronouns that are wrong for one person who may be meant, and right for another."""

    @property
    def summary(self) -> str:
        """How many there are of each, in one line."""
        parts = (
            counted(len(self.mismatches), "mismatch"),
            self.questions and counted(len(self.questions), "question"),
            f"{len(self.matching):,} matching",
            self.unplaced and f"{len(self.unplaced):,} not checked",
        )
        return ", ".join(part for part in parts if part) + "."

    def before_and_after(self, mismatch: Mismatch) -> tuple[str, str]:
        """The words that a fix spans, as they are and as they would be."""
        start, end = mismatch.reach
        changes = ((Span(a - start, b - start), new) for (a, b), new in mismatch.changes)
        return self.text[start:end], Rewritten.of(self.text[start:end], changes).text

    def accept(self, accepted: Iterable[Mismatch]) -> "Findings":
        """With those fixes made in the text, and the other findings where they then stand."""
        fixed = dict.fromkeys(accepted)
        result = Rewritten.of(self.text, dict(c for fix in fixed for c in fix.changes).items())
        moved = result.moved

        def left(mismatches: Iterable[Mismatch]) -> tuple[Mismatch, ...]:
            return tuple(
                replace(m, span=moved(m.span), changes=tuple((moved(s), n) for s, n in m.changes))
                for m in mismatches
                if m not in fixed
            )

        return Findings(
            result.text,
            left(self.mismatches),
            tuple(sorted(map(moved, (*self.matching, *(fix.span for fix in fixed))))),
            tuple(map(moved, self.unplaced)),
            self.notes,
            left(self.questions),
        )

    def as_dict(self) -> dict[str, object]:
        """The findings as JSON."""

        def at(span: Span) -> dict[str, object]:
            return span._asdict() | {"token": self.text[span.start : span.end]}

        def described(mismatch: Mismatch) -> dict[str, object]:
            return (
                at(mismatch.span)
                | {"person": mismatch.person.name, "stated": mismatch.person.summary}
                | {"fix": [at(span) | {"new": new} for span, new in mismatch.changes]}
                | {"confidence": mismatch.confidence, "shared_with": list(mismatch.shared_with)}
            )

        return {
            "text": self.text,
            "mismatches": list(map(described, self.mismatches)),
            "questions": list(map(described, self.questions)),
            "matching": list(map(at, self.matching)),
            "unplaced": list(map(at, self.unplaced)),
            "notes": list(self.notes),
            "caveat": CAVEAT,
        }


class Checker:
    """Checks a text that was analysed under PARADIGMS, and that may use any of `sets`.

    `owners` corrects the model: it says whose the pronouns that start at those offsets are.
    """

    def __init__(
        self,
        analysis: Analysis,
        people: Sequence[Person],
        occasion: Occasion,
        sets: Iterable[PronounSet],
        owners: Mapping[int, Person],
    ) -> None:
        self._analysis, self._document = analysis, analysis.document
        self._people, self._occasion = people, occasion
        self._order: dict[_Meant, int] = {person: at for at, person in enumerate(people)}
        self._names = NameIndex(person.names for person in people)
        self._usages = {person: usage(person, occasion) for person in people}
        self._checked: set[_Meant] = {p for p in people if self._usages[p].way != "unknown"}
        self._is_person = analysis.resolutions[DELEX_SETS].is_person
        self._read = cache(partial(Rewriter, sets=SetIndex(sets)))
        self._accepts = cache(self._accepts_form)
        starts = ((p, self._document.span_of(p).start) for p in analysis.pronoun_phrases)
        self._known = {phrase: owners[start] for phrase, start in starts if start in owners}
        self._with_sets, self._by_context = map(self._meanings, PARADIGMS)

    def findings(self) -> Findings:
        """Sort every third-person pronoun: a mismatch, a question, matching, or not checked."""
        pronouns, groups = dict(self._pronouns()), self._possible_groups()
        ruled_out = self._ruled_out({pronoun.phrase: pronoun for pronoun in pronouns})
        mismatches, questions = list[Mismatch](), list[Mismatch]()
        matching, unplaced, seen = [], [], Counter[_Meant | None]()
        for pronoun, is_surely_one in pronouns.items():
            phrase, span = pronoun.phrase, self._document.span_of(pronoun.phrase)
            chances = self._chances(pronoun, ruled_out.get(phrase))
            best, wronged = next(iter(chances), None), self._wronged(pronoun, chances)
            if isinstance(best, Person) and best in wronged:
                doubts = {best: chances[best]}
                is_person = self._is_person.get(phrase, 0.5) >= _ONE_PERSON
                is_clear = is_surely_one and (is_person or not _may_be_no_person(pronoun))
                is_clear &= phrase not in groups
                is_sure = phrase in self._known or (is_clear and sum(wronged.values()) >= _SURE)
            else:
                least = _SURE if best in self._checked else _WORTH_ASKING
                likely = self._by_context.get(phrase, {}) if pronoun.origin != "other" else {}
                doubts = {k: p for k, p in self._wronged(pronoun, likely).items() if p >= least}
                is_sure = False

            person = max(doubts, key=doubts.__getitem__, default=None)
            if person and (fix := self._fix(pronoun, person, seen[person])):
                if is_sure:
                    others = [k for k, p in chances.items() if k != person and p >= _WORTH_NAMING]
                else:
                    others = [next((meant for meant in chances if meant not in wronged), phrase)]
                titles = tuple(map(self._title, others))
                if not is_sure and phrase in groups and best == person:
                    titles = ("several people",)
                mismatch = Mismatch(person, span, fix, round(doubts[person], 4), titles)
                (mismatches if is_sure else questions).append(mismatch)
            elif best in self._checked:
                matching.append(span)
            elif pronoun.origin != "other":
                unplaced.append(span)
            seen[best] += 1
        linked = self._checked & {*seen, *(question.person for question in questions)}
        notes = tuple(self._note(person) for person in self._people if person not in linked)
        text = self._document.text
        return Findings(text, (*mismatches,), (*matching,), (*unplaced,), notes, (*questions,))

    def _pronouns(self) -> Iterator[tuple[Pronoun, bool]]:
        """Those to check, and whether each is surely a pronoun, and no name."""
        document = self._document
        words, first_words = document.words, openers(document.sentences or ())
        names = {w.lower() for at, w in enumerate(words) if w.istitle() and at not in first_words}
        pronouns = self._analysis.third_person
        forms = {form_key(words[p.word]) for p in pronouns if p.origin != "standard"}
        initials = Counter(form[0] for form in forms)
        for pronoun in pronouns:
            (start, end), word = document.span_of(pronoun.phrase), words[pronoun.word]
            if "/" in document.text[max(start - 1, 0) : start] + document.text[end : end + 1]:
                continue  # "she/her" names pronouns, and refers to nobody
            if pronoun.origin in ("standard", "other"):
                yield pronoun, True
            elif (form := form_key(word)) not in names or not word.istitle():
                is_no_name = form not in ordinary_words() or word.islower()
                is_plain = pronoun.origin == "known" and is_no_name
                yield pronoun, initials[form[0]] > 1 or is_plain or pronoun.case == "reflexive"

    def _meanings(self, paradigm: str) -> dict[Phrase, _Chances]:
        """Follows antecedents back, to say how likely each mention is to mean each person."""
        resolution = self._analysis.resolutions[paradigm]
        named = {
            phrase: self._people[place]
            for phrase in resolution.antecedents.keys() - self._analysis.pronoun_phrases
            if (place := self._names.find(self._document.text_of(phrase))) is not None
        }
        meanings: dict[Phrase, _Chances] = {p: {k: 1.0} for p, k in (named | self._known).items()}
        begins: dict[Phrase, _Chances] = {}
        for first, *later in resolution.chains:  # the name may come later: "Before he left, Tom"
            if name := next((phrase for phrase in later if phrase in named), None):
                alone = resolution.antecedents[name][-1].probability
                begins[first] = {named[name]: 1 - alone, first: alone}
        for phrase in sorted(resolution.antecedents.keys() - meanings.keys()):
            own: _Chances = defaultdict(float)
            options = resolution.antecedents[phrase]
            # Only the likeliest are listed, and what they leave out would mount up along a chain.
            listed = sum(option.probability for option in options) or 1
            for earlier, probability in options:
                through = meanings.get(earlier) if earlier else begins.get(phrase)
                for meant, chance in (through or {earlier or phrase: 1.0}).items():
                    own[meant] += probability / listed * chance
            meanings[phrase] = {meant: chance for meant, chance in own.items() if chance >= 1e-4}
        return meanings

    def _chances(self, pronoun: Pronoun, ruled_out: _Meant | None) -> _Chances:
        """Whom it may mean, the likeliest first."""
        chances = dict(self._with_sets.get(pronoun.phrase, {}))
        if ruled_out and pronoun.phrase not in self._known:
            chances.pop(ruled_out, None)
        for meant in () if _may_be_no_person(pronoun) else chances:
            if isinstance(meant, Phrase) and meant not in self._analysis.pronoun_phrases:
                chances[meant] *= self._is_person.get(meant, 0.5)
        total = sum(chances.values()) or 1
        return {meant: p / total for meant, p in sorted(chances.items(), key=lambda pair: -pair[1])}

    def _wronged(self, pronoun: Pronoun | None, chances: _Chances) -> dict[Person, float]:
        """The chances of the people who do not accept the pronoun, in the order of the people."""
        if pronoun is None:
            return {}
        form, checked = self._document.text_of(pronoun.phrase), self._checked.intersection(chances)
        people = (self._people[at] for at in sorted(map(self._order.__getitem__, checked)))
        return {p: chances[p] for p in people if not self._accepts(p, form, pronoun.source)}

    def _accepts_form(self, person: Person, form: str, source: PronounSet | None) -> bool:
        word = self._read(form)
        candidates = filter(None, (*person.sets, source, *word.possible_sets()))
        own = (accepted_set(person, s, self._occasion) for s in candidates if word.mentions_of(s))
        return any(map(word.mentions_of, filter(None, own)))

    def _ruled_out(self, checked: Mapping[Phrase, Pronoun]) -> dict[Phrase, _Meant]:
        """Whom a wrong pronoun cannot mean. In "She thanked them", they are not she."""
        surely: dict[Phrase, _Meant] = {
            phrase: meant
            for phrase, chances in self._with_sets.items()
            for meant, chance in chances.items()
            if chance >= _SURE and not self._wronged(checked.get(phrase), {meant: chance})
        }
        no_objects = {p.phrase for p in self._analysis.pronouns if p.case != "objective"}
        by_end = {phrase.last: meant for phrase, meant in surely.items()}
        objects = {p.first: meant for p, meant in surely.items() if p not in no_objects}
        sides = {"objective": (by_end, -1), "subjective": (objects, 1)}
        ruled_out, words = {}, self._document.words
        for phrase, pronoun in checked.items():
            places, step = sides.get(pronoun.case, ({}, 0))
            other = places.get(pronoun.word + 2 * step)
            is_across_a_word = other and words[pronoun.word + step].isalpha()
            if other and is_across_a_word and self._wronged(pronoun, {other: 1}):
                ruled_out[phrase] = other
        return ruled_out

    def _possible_groups(self) -> set[Phrase]:
        """Each "they" that may mean several people: "Sam met Maria. They had lunch."

        A head links a pronoun to one mention, so it seldom tells these. Once someone is surely
        called "they", none of their pronouns counts.
        """
        pronouns, words = self._analysis.pronouns, self._document.words
        theys = [p for p in pronouns if p.source and p.source.subjective == "they"]
        whose = {p: max(own, key=own.__getitem__) for p, own in self._with_sets.items() if own}
        singles = self._singles(whose)
        for they in theys:
            singles.pop(they.phrase, None)
        mentions, joints = sorted(singles), lexicon.words("coordinators", "subordinators")
        subjects = {pronoun.word for pronoun in pronouns if pronoun.case == "subjective"}
        is_joint = (word.lower() in joints or not word[:1].isalnum() for word in words)
        clauses = list(accumulate(joins or at in subjects for at, joins in enumerate(is_joint)))
        owners = {pronoun.phrase for pronoun in pronouns if pronoun.case == "possessive_adjective"}
        owners |= {m for m in mentions if "'s" in map(form_key, words[m.last : m.last + 2])}

        groups, called_they = set(), set()
        for they in theys:
            edges = (Phrase(they.word + step, 0) for step in (-_WITHIN, 0, _WITHIN))
            start, own, end = (bisect_left(mentions, edge) for edge in edges)
            members = {singles[m] for m in mentions[start:own]}
            for m in mentions[start:end]:  # in "They thanked her", she is not one of them
                if clauses[m.first] == clauses[they.word] and owners.isdisjoint((m, they.phrase)):
                    members.discard(singles[m])
            chance = self._is_person.get(they.phrase, 0)
            is_single = chance >= _SURELY_ONE or words[they.word].lower() == "themself"
            if len(members) > 1 and not is_single:
                groups.add(they.phrase)
            elif chance >= _ONE_PERSON:
                called_they.add(whose.get(they.phrase))
        return {phrase for phrase in groups if whose.get(phrase) not in called_they}

    def _singles(self, whose: Mapping[Phrase, _Meant]) -> dict[Phrase, _Meant]:
        """Whom each mention of one third person means. A stated name counts, linked or not."""
        speakers = {p.phrase for p in self._analysis.pronouns if p.origin == "other"}
        singles = {
            phrase: whose.get(phrase, phrase)
            for phrase, chance in self._is_person.items()
            if chance >= _ONE_PERSON and phrase not in speakers
        }
        for at, word in enumerate(self._document.words):
            if word.istitle() and (place := self._names.find(word)) is not None:
                singles[Phrase(at, at)] = self._people[place]
        return singles

    def _fix(self, pronoun: Pronoun, person: Person, turn: int) -> tuple[Change, ...]:
        """`turn` counts the person's earlier pronouns, for someone who alternates sets."""
        wish = self._usages[person]
        if wish.sets:
            wish = replace(wish, sets=(wish.sets[turn % len(wish.sets)],))
        mention = as_mention(self._document, pronoun)
        return tuple(self._read(self._document.text).changes([mention], wish))

    def _title(self, meant: _Meant) -> str:
        if isinstance(meant, Person):
            return meant.name
        is_unnamed = meant in self._analysis.pronoun_phrases
        return "someone else" if is_unnamed else f"“{one_line(self._document.text_of(meant))[:40]}”"

    def _note(self, person: Person) -> str:
        if person in self._checked:
            return f"The model linked no pronoun to {person.name}."
        return f"{person.name} was not checked: the pronouns are {self._usages[person]}."


def _may_be_no_person(pronoun: Pronoun) -> bool:
    """Only they and it can be a thing, or several people."""
    subject = pronoun.source and pronoun.source.subjective
    return pronoun.origin == "other" or subject in ("they", "it")
