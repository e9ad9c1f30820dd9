"""Retells chosen mentions of a text in a person's pronouns: Lauscher et al.'s post-hoc paradigm."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from pronoun_studio.domain.records import Span
from pronoun_studio.domain.text import link_spans
from pronoun_studio.english import lexicon
from pronoun_studio.english.cases import choose_case
from pronoun_studio.english.tokens import Tokens
from pronoun_studio.english.tokens import with_apostrophe as spelled_out
from pronoun_studio.english.verbs import Verb, clitic_after, find_verbs, is_perfect
from pronoun_studio.pronouns.alternation import turns
from pronoun_studio.pronouns.catalogue import everyday_words, shipped_sets, uncommon_words
from pronoun_studio.pronouns.people import Usage
from pronoun_studio.pronouns.sets import CASES, STEM_KINDS, Case, PronounSet, form_key
from pronoun_studio.runtime.errors import InputError

# The numbers are places in CASES. The stand-in belongs to no set, so that every form is an edit.
_PREVIEW = """Pro0 is here early and wants to start.
I saved a seat for pro1.
This is pro2 notebook.
The idea was pro3.
Pro0 wrote the talk pro4."""
_STAND_IN = PronounSet.of([f"pro{place}" for place in range(len(CASES))])


@dataclass(frozen=True, slots=True)
class Mention:
    """A pronoun to retell. What a caller leaves as None, the plain rules decide."""

    start: int
    end: int
    case: Case | None = None
    verbs: tuple[Verb, ...] | None = None
    """For a subject: the words that agree with it."""
    source: PronounSet | None = None
    """The set that it is now a form of."""

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def with_case(self, case: Case) -> "Mention":
        """Verbs that were found for another case no longer hold."""
        return self if case == self.case else replace(self, case=case, verbs=None)


@dataclass(frozen=True, slots=True)
class Edit:
    old: Span
    new: Span
    """Where the replacement stands in the new text."""
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Rewritten:
    text: str
    edits: tuple[Edit, ...]
    left_behind: tuple[Edit, ...] = ()
    """Other forms of the sets that were retold. They are unchanged, and may be someone else's."""

    def as_dict(self) -> dict[str, object]:
        edits = [
            {"start": e.old.start, "end": e.old.end, "before": e.before, "after": e.after}
            | {"new_start": e.new.start, "new_end": e.new.end}
            for e in self.edits
        ]
        left_behind = [
            {"start": e.old.start, "end": e.old.end, "token": e.before}
            | {"new_start": e.new.start, "new_end": e.new.end}
            for e in self.left_behind
        ]
        return {"text": self.text, "edits": edits, "left_behind": left_behind}


def find_mentions(text: str, one: PronounSet) -> list[Mention]:
    """Every form of a set in a text, whoever it refers to, with the case that the rules give it."""
    tokens = Tokens(text)
    return [
        Mention(*span, _case(tokens, span, _cases(one, text[span.start : span.end])), source=one)
        for span in _outside_links(text, _occurrences(tokens, one))
    ]


def sets_in(text: str, sets: Sequence[PronounSet]) -> list[PronounSet]:
    """The sets that a text seems to use, in order of appearance, for a user to choose from."""
    ordinary = everyday_words() | uncommon_words() | {"one", "one's"}
    tokens, found = Tokens(text), []
    for rank, one in enumerate(sets):
        spans = _occurrences(tokens, one)
        forms = {form_key(text[start:end]) for start, end in spans}
        telling = forms & {one.key[-1]} if one.kind in STEM_KINDS else forms - ordinary
        if telling:
            found.append((-len(forms), rank, spans[0].start, one, telling))
    chosen, covered = [], set[str]()
    for _, _, start, one, telling in sorted(found, key=lambda item: item[:2]):
        if not telling <= covered:
            chosen.append((start, one))
            covered |= telling
    return [one for _, one in sorted(chosen, key=lambda item: item[0])]


def rewrite(
    text: str,
    mentions: Iterable[Mention],
    usage: Usage,
    sets: Sequence[PronounSet] | None = None,
    *,
    alike: Iterable[Span] = (),
) -> Rewritten:
    """Change the mentions and their verbs, and nothing else. `sets` are those the text may use.

    `alike` are further pronouns that may be of the mentions' set, where no known set says so.
    """
    if usage.way == "unknown":
        whose = f"{usage.name}’s pronouns" if usage.name else "The pronouns"
        raise InputError(f"{whose} are {usage}. Settle that first, or use the name alone.")
    mentions = sorted(set(mentions), key=lambda mention: mention.span)
    _check(text, mentions)
    teller = _Teller(text, shipped_sets() if sets is None else sets)
    mentions = [
        mention
        for mention in map(teller.without_clitic, mentions)
        if usage.way != "any" or teller.is_refused(mention, usage.refused)
    ]
    cases = [(mention.span, teller.case_of(mention)) for mention in mentions]
    pronouns: dict[Span, str] = {}
    verbs: dict[Span, str] = {}
    for mention, (span, case), turn in zip(
        mentions, cases, turns(teller.tokens, cases), strict=True
    ):
        target = usage.sets[turn % len(usage.sets)] if usage.sets else name_as_set(usage.name)
        verbs |= teller.retell(mention, case, target, by_name=not usage.sets)
        pronouns[span] = verbs.pop(span)
    # In "bun buns", the rules may take a chosen mention for a verb.
    result = _apply(text, verbs | pronouns)
    same_set = {*teller.same_set(mentions, usage.sets), *alike}
    return replace(result, left_behind=tuple(_unchanged(result, same_set, [*verbs, *pronouns])))


def preview(usage: Usage) -> Rewritten | None:
    """Sentences with all five forms. None where no one way of speaking follows."""
    if not (usage.sets or (usage.way == "name" and usage.name)):
        return None
    return rewrite(_PREVIEW, find_mentions(_PREVIEW, _STAND_IN), usage)


class _Teller:
    def __init__(self, text: str, sets: Sequence[PronounSet]) -> None:
        self._text, self._sets, self.tokens = text, sets, Tokens(text)

    def without_clitic(self, mention: Mention) -> Mention:
        """A tagger may take all of "xes" for the pronoun."""
        subject = self.tokens.contracted.get(mention.span)
        if subject is None or self._sources(replace(mention, source=None)):
            return mention
        return Mention(*subject)

    def is_refused(self, mention: Mention, refused: Sequence[PronounSet]) -> bool:
        form = self._text[mention.start : mention.end]
        return any(_cases(one, form) for one in refused)

    def case_of(self, mention: Mention) -> Case:
        form = self._text[mention.start : mention.end]
        possible = {case for one in self._sources(mention) for case in _cases(one, form)}
        if not (mention.case or possible):
            raise InputError(
                f"“{form[:40]}” is not a form of a known set. Give its case, or add its set."
            )
        return mention.case or _case(self.tokens, mention.span, possible)

    def same_set(self, mentions: Iterable[Mention], wanted: Sequence[PronounSet]) -> Iterator[Span]:
        """All forms of the mentions' sets, in any spelling, but for those that are wanted."""
        sources = {one for mention in mentions for one in self._sources(mention)}
        subjects = {one.key[0] for one in sources}
        for one in sources.union(one for one in self._sets if one.key[0] in subjects):
            for span in _outside_links(self._text, _occurrences(self.tokens, one)):
                if not any(_cases(own, self._text[span.start : span.end]) for own in wanted):
                    yield span

    def retell(
        self, mention: Mention, case: Case, target: PronounSet, *, by_name: bool
    ) -> dict[Span, str]:
        span, sources = mention.span, self._sources(mention)
        changes = {span: self._with_capitals(target.form(case), span, sources)}
        if case != "subjective":
            return changes

        plural, verbs = bool(sources and sources[0].plural), mention.verbs
        clitic = clitic_after(self.tokens, span)
        is_bare = _is_contracted(self.tokens, span)
        if verbs is None or is_bare:  # a tagger has seen few of those
            verbs = tuple(find_verbs(self.tokens, span, plural=plural))
        if clitic and is_bare and changes[span] != self._text[span.start : span.end]:
            changes[clitic.span] = self._as_meant(clitic)  # "Kims" or "hell" would mislead
        if plural != target.plural or not sources:
            changes |= {verb.span: self._agreeing(verb, target.plural) for verb in verbs}
        if by_name and clitic:
            changes |= self._spelled_out(clitic)
        return changes

    def _sources(self, mention: Mention) -> Sequence[PronounSet]:
        if mention.source:
            return [mention.source]
        return [one for one in self._sets if _cases(one, self._text[mention.start : mention.end])]

    def _as_meant(self, verb: Verb) -> str:
        """With the apostrophe that "shes" lacks."""
        typed = self._text[verb.start : verb.end]
        is_clitic = self.tokens[self.tokens.around(verb.span)[0] + 1] == f"'{typed.lower()}"
        return f"'{typed}" if is_clitic else typed

    def _with_capitals(self, new: str, span: Span, sources: Sequence[PronounSet]) -> str:
        old = self._text[span.start : span.end]
        as_spelled = any(old in one.forms for one in sources)  # as the name DJ is
        in_capitals = sum(map(str.isupper, old)) > 1 and old.isupper() and not as_spelled
        if in_capitals or (old == old.upper() and self.tokens.shouts(span)):
            return new.upper()
        # An emoji, a number or a name does not show whether it stands first in a sentence.
        silent = not old[0].islower() and (as_spelled or not old[0].isupper())
        capital = self.tokens.starts_sentence(span) if silent else old[0].isupper()
        return new[0].title() + new[1:] if capital else new

    def _agreeing(self, verb: Verb, plural: bool) -> str:
        old = self._as_meant(verb)
        word = spelled_out(old.lower().replace("’", "'"))
        if word == "'s" and plural:
            new = "'ve" if is_perfect(self.tokens, verb) else "'re"
        elif word in ("'re", "'ve") and not plural:
            owns = word == "'ve" and self.tokens[self.tokens.around(verb.span)[1]] in lexicon.words(
                "determiners"
            ) - {"all", "both", "each"}
            new = " has" if owns else "'s"  # "she's a car" says something else
        else:
            new = lexicon.agree(word, plural=plural)
        return old if new == word else _in_the_style_of(old, new)

    def _spelled_out(self, clitic: Verb) -> dict[Span, str]:
        """Kim'll and Kim'd read badly."""
        old = self._as_meant(clitic)
        full = {"ll": " will", "d": " had" if is_perfect(self.tokens, clitic) else " would"}
        new = full.get(old[1:].lower())
        return {clitic.span: _in_the_style_of(old, new)} if new else {}


def _in_the_style_of(old: str, new: str) -> str:
    if "'" not in old:
        new = new.replace("'", "’" if "’" in old else "")
    return new.upper() if old.isupper() else new.capitalize() if old[0].isupper() else new


def name_as_set(name: str) -> PronounSet:
    if not name:
        raise InputError("This needs the person’s name, to use in place of pronouns.")
    return PronounSet.of((name, name, f"{name}'s", f"{name}'s", f"{name}'s self"), "nameself")


def _cases(one: PronounSet, form: str) -> list[Case]:
    key = form_key(form)
    if one.plural:  # themself and themselves are one person's alike
        key = regex.sub(
            r"sel(?:f|ves)$", "selves" if one.key[-1].endswith("selves") else "self", key
        )
    return [case for case, own in zip(CASES, one.key, strict=True) if own == key]


def _is_contracted(tokens: Tokens, span: Span) -> bool:
    clitic = clitic_after(tokens, span)
    return clitic is not None and Span(span.start, clitic.end) in tokens.contracted


def _case(tokens: Tokens, span: Span, possible: Collection[Case]) -> Case:
    return "subjective" if _is_contracted(tokens, span) else choose_case(tokens, span, possible)


def _outside_links(text: str, spans: Iterable[Span]) -> list[Span]:
    links = link_spans(text)
    return [span for span in spans if not any(span.overlaps(link) for link in links)]


def _occurrences(tokens: Tokens, one: PronounSet) -> list[Span]:
    text, forms = tokens.text, set(one.forms)
    if one.plural:
        forms |= {regex.sub(r"sel(?:f|ves)$", end, one.reflexive) for end in ("self", "selves")}
    spelled = (
        "\ufe0f?".join("['’]" if c in "'’" else regex.escape(c) for c in form.replace("\ufe0f", ""))
        for form in sorted(forms, key=len, reverse=True)
    )
    # Not inside a word or a joined emoji, nor in she/her, he-man or I've.
    edge = r"[\p{L}\p{N}\p{M}\p{Emoji_Modifier}\u200d]"
    pattern = rf"(?<!{edge}|{edge}[-/'’])(?:{'|'.join(spelled)})\ufe0f?+(?!{edge}|[-/]{edge})"
    whole = [Span(*found.span()) for found in regex.finditer(pattern, text, regex.IGNORECASE)]
    contracted = (
        subject
        for word, subject in tokens.contracted.items()
        if "/" not in text[max(word.start - 1, 0) : word.end + 1]
        and not _cases(one, text[word.start : word.end])
    )
    return sorted(span for span in (*whole, *contracted) if _cases(one, text[slice(*span)]))


def _check(text: str, mentions: Sequence[Mention]) -> None:
    verbs = {v.span for mention in mentions for v in mention.verbs or ()}
    spans = sorted([*verbs, *(mention.span for mention in mentions)])
    for start, end in spans:
        if not 0 <= start < end <= len(text):
            raise InputError(
                f"The span {start}:{end} is not inside the text, of length {len(text)}."
            )
    for first, second in pairwise(spans):
        if first.overlaps(second):
            raise InputError(f"The spans that start at {first.start} and {second.start} overlap.")


def _apply(text: str, changes: dict[Span, str]) -> Rewritten:
    pieces, edits, done, length = [], [], 0, 0
    for span, new in sorted(changes.items()):
        old = text[span.start : span.end]
        if new == old or span.start < done:
            continue
        start = length + span.start - done
        pieces += [text[done : span.start], new]
        done, length = span.end, start + len(new)
        edits.append(Edit(span, Span(start, length), old, new))
    return Rewritten("".join([*pieces, text[done:]]), tuple(edits))


def _unchanged(result: Rewritten, spans: Iterable[Span], retold: Iterable[Span]) -> Iterator[Edit]:
    """The spans that were not retold, each with its place in the new text."""
    taken = {at for span in retold for at in range(*span)}
    ends = [edit.old.end for edit in result.edits]
    for span in sorted(spans):
        if taken.isdisjoint(range(*span)):
            taken.update(range(*span))
            done = bisect_right(ends, span.start)
            shift = result.edits[done - 1].new.end - ends[done - 1] if done else 0
            start, end = span.start + shift, span.end + shift
            yield Edit(span, Span(start, end), result.text[start:end], result.text[start:end])
