"""Follows a model's antecedents back, to say how likely a mention is to mean each person."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.pronouns import naming
from pronoun_studio.pronouns.people import Person
from pronoun_studio.pronouns.tagged import Analysis

Meant = Person | Phrase
"""One of the people who were given, or else the first mention of someone or something."""


def meanings(
    analysis: Analysis, paradigm: str, people: Sequence[Person], known: Mapping[Phrase, Person]
) -> dict[Phrase, dict[Meant, float]]:
    """For each mention. `known` says whose some pronouns are, which then count as names."""
    resolution, names = analysis.resolutions[paradigm], [one.names for one in people]
    named = {
        phrase: people[place]
        for phrase in resolution.antecedents.keys() - analysis.pronoun_phrases
        if (place := naming.best_fit(analysis.document.text_of(phrase), names)) is not None
    }
    found: dict[Phrase, dict[Meant, float]] = {
        phrase: {person: 1.0} for phrase, person in (*named.items(), *known.items())
    }
    begins: dict[Phrase, dict[Meant, float]] = {}
    for first, *later in resolution.chains:  # the name may come later: "Before he left, Tom"
        if name := next((phrase for phrase in later if phrase in named), None):
            alone = resolution.antecedents[name][-1].probability
            begins[first] = {named[name]: 1 - alone, first: alone}
    for phrase in sorted(resolution.antecedents.keys() - found.keys()):
        own: dict[Meant, float] = defaultdict(float)
        options = resolution.antecedents[phrase]
        # Only the likeliest are listed, and what they leave out would mount up along a chain.
        listed = sum(one.probability for one in options) or 1
        for earlier, probability in options:
            through = found.get(earlier) if earlier else begins.get(phrase)
            for meant, chance in (through or {earlier or phrase: 1.0}).items():
                own[meant] += probability / listed * chance
        found[phrase] = {meant: chance for meant, chance in own.items() if chance >= 1e-4}
    return found
