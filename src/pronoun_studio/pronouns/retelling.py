"""Hands the tagger's pronouns to the rewriter, and says which of them are one person's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from pronoun_studio.domain.documents import Chain, Document, Phrase
from pronoun_studio.domain.records import Span
from pronoun_studio.english.verbs import Verb
from pronoun_studio.pronouns.people import Usage
from pronoun_studio.pronouns.rewriting import Mention
from pronoun_studio.pronouns.sets import form_key
from pronoun_studio.pronouns.tagged import Analysis, Pronoun
from pronoun_studio.runtime.errors import InputError


@dataclass(frozen=True, slots=True)
class Referent:
    """Someone or something whose chain has pronouns to retell."""

    chain: Chain
    by_set: Mapping[str, Chain]
    """Those pronouns, under their set's subject form. Someone who alternates has several sets."""
    name: str
    """Empty unless the chain's first noun phrase is a name."""

    @property
    def pronouns(self) -> Chain:
        return tuple(sorted(phrase for some in self.by_set.values() for phrase in some))

    def named_in(self, usage: Usage) -> Usage:
        """Where a name stands in for pronouns, it is the one that the text uses."""
        return replace(usage, name=self.name or usage.name)


def referents(analysis: Analysis, chains: Iterable[Chain]) -> list[Referent]:
    """In the chains' order, but those with only "it" last, since most are things."""
    document, phrases = analysis.document, analysis.pronoun_phrases
    retellable = {one.phrase: one for one in third_person(analysis, phrases)}
    found = []
    for chain in chains:
        by_set: dict[str, Chain] = {}
        unknown: dict[str, str] = {}
        for phrase in sorted(retellable.keys() & set(chain)):
            form, source = form_key(document.text_of(phrase)), retellable[phrase].source
            if retellable[phrase].origin == "other":
                subject = "it"
            else:  # the forms of a set that is not known begin alike
                subject = source.key[0] if source else unknown.setdefault(form[0], form)
            by_set[subject] = (*by_set.get(subject, ()), phrase)
        noun = next((document.text_of(phrase) for phrase in chain if phrase not in phrases), "")
        if by_set:
            found.append(Referent(chain, by_set, noun if noun.istitle() else ""))
    return sorted(found, key=lambda one: all(retellable[p].origin == "other" for p in one.pronouns))


def of_unknown_sets(analysis: Analysis, mentions: Sequence[Mention]) -> list[Span]:
    """The pronouns that begin like one of the mentions, where neither is of a known set."""
    document = analysis.document
    spans = [document.span_of(p.phrase) for p in analysis.pronouns if p.origin == "new"]
    initials = {document.text[m.start].lower() for m in mentions if m.span in spans}
    return [span for span in spans if document.text[span.start].lower() in initials]


def as_mention(document: Document, pronoun: Pronoun) -> Mention:
    verbs = (
        Verb(*document.spans[verb.word], "have" if verb.is_have else "be") for verb in pronoun.verbs
    )
    return Mention(*document.span_of(pronoun.phrase), pronoun.case, tuple(verbs), pronoun.source)


def with_tags(text: str, mentions: Iterable[Mention], analysis: Analysis) -> list[Mention]:
    """Each mention with the tagger's case and verbs, where the tagger takes it for that form."""
    document = analysis.document
    if document.text != text:
        raise InputError("That analysis is of another text.")
    tagged = {document.spans[p.word]: as_mention(document, p) for p in analysis.pronouns}

    def improved(mention: Mention) -> Mention:
        other, one = tagged.get(mention.span), mention.source
        if not (other and other.case and one):
            return mention
        form = form_key(text[other.start : other.end])
        fits = form_key(one.form(other.case)) in (form, form.replace("'s", "s"))
        return replace(other, source=one) if fits else mention

    return list(map(improved, mentions))


def third_person(analysis: Analysis, chain: Iterable[Phrase]) -> list[Pronoun]:
    """The pronouns of a chain that another set could stand in for: "it" can, "I" and "you" not."""
    words, mentions = analysis.document.words, set(chain)
    return [
        pronoun
        for pronoun in analysis.pronouns
        if pronoun.phrase in mentions
        and (pronoun.origin != "other" or form_key(words[pronoun.word]) in ("it", "its", "itself"))
    ]
