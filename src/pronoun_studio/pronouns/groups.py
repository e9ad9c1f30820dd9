"""Finds each "they" that may mean several people together: "Sam met Maria. They had lunch."

A head links a pronoun to one mention, so it seldom tells these.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.english import lexicon
from pronoun_studio.pronouns import naming
from pronoun_studio.pronouns.meanings import Meant
from pronoun_studio.pronouns.paradigms import DELEX_SETS
from pronoun_studio.pronouns.people import Person
from pronoun_studio.pronouns.sets import form_key
from pronoun_studio.pronouns.tagged import Analysis

_WITHIN = 50
"""Words. Someone who was last mentioned further back is not counted into a group."""
ONE_PERSON = 0.5
"""The head's least probability that a mention stands for one person."""
_SURELY_ONE = 0.999
"""It often gives a group 0.99, since training has few of them."""


def possible_groups(
    analysis: Analysis, meant: Mapping[Phrase, Mapping[Meant, float]], people: Sequence[Person]
) -> set[Phrase]:
    """Those that follow two people. Once someone is surely called "they", none of theirs are."""
    document, is_person = analysis.document, analysis.resolutions[DELEX_SETS].is_person
    theys = [one for one in analysis.pronouns if one.source and one.source.subjective == "they"]
    whose = {phrase: max(some, key=some.__getitem__) for phrase, some in meant.items() if some}
    singles = _singles(analysis, whose, people)
    for one in theys:
        singles.pop(one.phrase, None)
    mentions, joints = sorted(singles), lexicon.words("coordinators", "subordinators")
    subjects = {one.word for one in analysis.pronouns if one.case == "subjective"}
    clauses = list(
        accumulate(
            at in subjects or word.lower() in joints or not word[:1].isalnum()
            for at, word in enumerate(document.words)
        )
    )
    owners = {one.phrase for one in analysis.pronouns if one.case == "possessive_adjective"}
    owners |= {m for m in mentions if "'s" in map(form_key, document.words[m.last : m.last + 2])}

    groups, called_they = set(), set()
    for one in theys:
        start, own, end = (
            bisect_left(mentions, Phrase(one.word + step, 0)) for step in (-_WITHIN, 0, _WITHIN)
        )
        members = {singles[m] for m in mentions[start:own]}
        for m in mentions[start:end]:  # in "They thanked her", she is not one of them
            if clauses[m.first] == clauses[one.word] and owners.isdisjoint((m, one.phrase)):
                members.discard(singles[m])
        chance = is_person.get(one.phrase, 0)
        is_single = chance >= _SURELY_ONE or document.words[one.word].lower() == "themself"
        if len(members) > 1 and not is_single:
            groups.add(one.phrase)
        elif chance >= ONE_PERSON:
            called_they.add(whose.get(one.phrase))
    return {phrase for phrase in groups if whose.get(phrase) not in called_they}


def _singles(
    analysis: Analysis, whose: Mapping[Phrase, Meant], people: Sequence[Person]
) -> dict[Phrase, Meant]:
    """Whom each mention of one third person means. A stated name counts, linked or not."""
    is_person, names = analysis.resolutions[DELEX_SETS].is_person, [one.names for one in people]
    speakers = {one.phrase for one in analysis.pronouns if one.origin == "other"}
    singles = {
        phrase: whose.get(phrase, phrase)
        for phrase, chance in is_person.items()
        if chance >= ONE_PERSON and phrase not in speakers
    }
    for at, word in enumerate(analysis.document.words):
        if word.istitle() and (place := naming.best_fit(word, names)) is not None:
            singles[Phrase(at, at)] = people[place]
    return singles
