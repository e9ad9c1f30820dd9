"""Finds the pronouns of a text that go against what its people have stated."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.pronouns import rewriting
from pronoun_studio.pronouns.catalogue import everyday_words, uncommon_words
from pronoun_studio.pronouns.findings import Change, Findings, Mismatch
from pronoun_studio.pronouns.groups import ONE_PERSON, possible_groups
from pronoun_studio.pronouns.meanings import Meant, meanings
from pronoun_studio.pronouns.paradigms import DELEX_SETS, openers
from pronoun_studio.pronouns.people import Occasion, Person, Usage, usage
from pronoun_studio.pronouns.retelling import as_mention, third_person
from pronoun_studio.pronouns.sets import PronounSet, form_key
from pronoun_studio.pronouns.tagged import Analysis, Pronoun
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

PARADIGMS = (DELEX_SETS, "delex")
"""One head. The first gives a pronoun the benefit of fitting someone, and the second does not."""

# These were chosen on the development stories: see benchmarks/checking.py.
_SURE = 0.8
"""Of meaning someone whom it does not fit, for a mismatch."""
_WORTH_ASKING = 0.1
"""Of the same by context alone, for a question. If it fits a stated person, that must be sure."""
_WORTH_NAMING = 0.1


def check(
    analysis: Analysis,
    people: Sequence[Person],
    occasion: Occasion,
    sets: Sequence[PronounSet],
    owners: Mapping[int, Person],
) -> Findings:
    """`owners` says whose the pronouns that start at those offsets are."""
    document = analysis.document
    known = {
        phrase: owners[start]
        for phrase in analysis.pronoun_phrases
        if (start := document.span_of(phrase).start) in owners
    }
    with_sets, by_context = (meanings(analysis, name, people, known) for name in PARADIGMS)
    wishes = {one: wish for one in people if (wish := usage(one, occasion)).way != "unknown"}
    groups = possible_groups(analysis, with_sets, people)
    pronouns = list(_pronouns(analysis))
    wronged = {
        one.phrase: [
            person
            for person in wishes
            if not _is_accepted(person, occasion, one, document.text_of(one.phrase), sets)
        ]
        for one, _ in pronouns
    }
    ruled_out = _ruled_out(analysis, with_sets, wronged)
    mismatches, questions = list[Mismatch](), list[Mismatch]()
    matching, unplaced, seen = [], [], Counter[Meant | None]()
    for pronoun, is_surely_one in pronouns:
        phrase, span = pronoun.phrase, document.span_of(pronoun.phrase)
        meant, against = with_sets.get(phrase, {}), wronged[phrase]
        if phrase not in known:
            meant = {one: p for one, p in meant.items() if (phrase, one) not in ruled_out}
        chances = _likely(analysis, pronoun, meant)
        best = next(iter(chances), None)
        if isinstance(best, Person) and best in against:
            doubts = {best: chances[best]}
            is_sure = phrase in known or (
                is_surely_one
                and phrase not in groups
                and _is_sure(analysis, pronoun, chances, against)
            )
        else:
            least = _SURE if best in wishes else _WORTH_ASKING
            likely = by_context.get(phrase, {}) if pronoun.origin != "other" else {}
            doubts = {one: likely[one] for one in against if likely.get(one, 0) >= least}
            is_sure = False

        person = max(doubts, key=doubts.__getitem__, default=None)
        if person and (fix := _fix(document, pronoun, wishes[person], seen[person], sets)):
            if is_sure:
                others = [k for k, p in chances.items() if k != person and p >= _WORTH_NAMING]
            else:
                others = [next((one for one in chances if one not in against), phrase)]
            titles = tuple(_title(analysis, one) for one in others)
            if not is_sure and phrase in groups and best == person:
                titles = ("several people",)
            found = Mismatch(person, span, fix, round(doubts[person], 4), titles)
            (mismatches if is_sure else questions).append(found)
        elif best in wishes:
            matching.append(span)
        elif pronoun.origin != "other":
            unplaced.append(span)
        seen[best] += 1
    asked = {one.person for one in questions}
    notes = [
        _note(one, occasion) for one in people if one not in wishes or one not in {*seen, *asked}
    ]
    return Findings(
        document.text, (*mismatches,), (*matching,), (*unplaced,), (*notes,), (*questions,)
    )


def _ruled_out(
    analysis: Analysis,
    meant: Mapping[Phrase, Mapping[Meant, float]],
    wronged: Mapping[Phrase, Sequence[Person]],
) -> set[tuple[Phrase, Meant]]:
    """Whom a wrong pronoun cannot mean. In "She thanked them", the object is not the subject."""
    surely = {
        phrase: one
        for phrase, chances in meant.items()
        for one, chance in chances.items()
        if chance >= _SURE and one not in wronged.get(phrase, ())
    }
    by_end = {phrase.last: one for phrase, one in surely.items()}
    cases = {one.phrase: one.case for one in analysis.pronouns}
    objects = {
        p.first: one for p, one in surely.items() if cases.get(p, "objective") == "objective"
    }
    sides = {"objective": (by_end, -1), "subjective": (objects, 1)}
    found, words = set(), analysis.document.words
    for one in analysis.pronouns:
        places, step = sides.get(one.case, ({}, 0))
        other = places.get(one.word + 2 * step)
        if other and words[one.word + step].isalpha() and other in wronged.get(one.phrase, ()):
            found.add((one.phrase, other))
    return found


def _is_sure(
    analysis: Analysis, pronoun: Pronoun, chances: Mapping[Meant, float], against: Sequence[Person]
) -> bool:
    """Whether it surely means one of those whom it does not fit."""
    if _may_be_no_person(pronoun) and _is_person(analysis, pronoun.phrase) < ONE_PERSON:
        return False
    return sum(chances.get(one, 0) for one in against) >= _SURE


def _fix(
    document: Document, pronoun: Pronoun, wish: Usage, turn: int, sets: Sequence[PronounSet]
) -> tuple[Change, ...]:
    """`turn` counts the person's earlier pronouns, for someone who alternates sets."""
    if wish.sets:
        wish = replace(wish, sets=(wish.sets[turn % len(wish.sets)],))
    rewritten = rewriting.rewrite(document.text, [as_mention(document, pronoun)], wish, sets)
    return tuple((edit.old, edit.after) for edit in rewritten.edits)


def _pronouns(analysis: Analysis) -> Iterator[tuple[Pronoun, bool]]:
    """Those to check, and whether each is surely a pronoun, and no name."""
    document = analysis.document
    words, first_words = document.words, openers(document.sentences or ())
    names = {w.lower() for at, w in enumerate(words) if w.istitle() and at not in first_words}
    pronouns = third_person(analysis, analysis.pronoun_phrases)
    forms = {form_key(words[one.word]) for one in pronouns if one.origin != "standard"}
    for pronoun in pronouns:
        (start, end), form = document.span_of(pronoun.phrase), form_key(words[pronoun.word])
        if "/" in document.text[max(start - 1, 0) : start] + document.text[end : end + 1]:
            continue  # "she/her" names pronouns, and refers to nobody
        if pronoun.origin in ("standard", "other"):
            yield pronoun, True
        elif form not in names or not words[pronoun.word].istitle():
            has_kin = any(other != form and other[0] == form[0] for other in forms)
            is_no_word = form not in everyday_words() and form not in uncommon_words()
            is_plain = pronoun.origin == "known" and (is_no_word or words[pronoun.word].islower())
            yield pronoun, has_kin or is_plain or pronoun.case == "reflexive"


def _likely(
    analysis: Analysis, pronoun: Pronoun, meant: Mapping[Meant, float]
) -> dict[Meant, float]:
    """Whom it may mean, the likeliest first. Only they and it can be a thing, or several people."""
    chances = dict(meant)
    if not _may_be_no_person(pronoun):
        for one in (one for one in chances if isinstance(one, Phrase)):
            chances[one] *= 1 if one in analysis.pronoun_phrases else _is_person(analysis, one)
    total = sum(chances.values()) or 1
    return {one: chances[one] / total for one in sorted(chances, key=lambda one: -chances[one])}


def _may_be_no_person(pronoun: Pronoun) -> bool:
    return pronoun.origin == "other" or bool(
        pronoun.source and pronoun.source.subjective in ("they", "it")
    )


def _is_person(analysis: Analysis, phrase: Phrase) -> float:
    return analysis.resolutions[DELEX_SETS].is_person.get(phrase, 0.5)


def _title(analysis: Analysis, meant: Meant) -> str:
    if isinstance(meant, Person):
        return meant.name
    is_unnamed = meant in analysis.pronoun_phrases
    return "someone else" if is_unnamed else f"“{one_line(analysis.document.text_of(meant))[:40]}”"


def accepted_set(person: Person, one: PronounSet, occasion: Occasion) -> PronounSet | None:
    """That set as the person spells it, if they accept it on this occasion."""
    try:
        return next(iter(usage(person, replace(occasion, wanted=one)).sets), None)
    except InputError:
        return None


def _is_accepted(
    person: Person, occasion: Occasion, pronoun: Pronoun, form: str, sets: Sequence[PronounSet]
) -> bool:
    def has_form(one: PronounSet | None) -> bool:
        if one is None or not rewriting.find_mentions(form, one):
            return False
        own = accepted_set(person, one, occasion)
        return own is not None and bool(rewriting.find_mentions(form, own))

    return any(map(has_form, (*person.sets, pronoun.source, *sets)))


def _note(person: Person, occasion: Occasion) -> str:
    if (wish := usage(person, occasion)).way == "unknown":
        return f"{person.name} was not checked: the pronouns are {wish}."
    return f"The model linked no pronoun to {person.name}."
