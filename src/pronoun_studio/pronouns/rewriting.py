"""Finds a text's pronouns and retells chosen ones: Lauscher et al.'s post-hoc paradigm.

Plain rules decide each pronoun's case and verbs, unless a tagger's analysis gives them.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

import regex

from pronoun_studio.domain.records import Span
from pronoun_studio.domain.text import in_link, link_spans
from pronoun_studio.english.cases import choose_case, count_turns
from pronoun_studio.english.pronoun_forms import REFLEXIVE_ENDING, Case
from pronoun_studio.english.verbs import (
    Verb,
    agreeing,
    as_meant,
    clitic_after,
    find_verbs,
    is_contracted,
    spelt_out,
)
from pronoun_studio.pronouns.people import Usage
from pronoun_studio.pronouns.sets import (
    PIECE,
    STEM_KINDS,
    PronounSet,
    SetIndex,
    first_piece,
    form_key,
    ordinary_words,
    shipped_index,
    tokenize,
)
from pronoun_studio.runtime.errors import InputError

Change = tuple[Span, str]
"""A span of a text, and what is to stand there."""


@dataclass(frozen=True, slots=True)
class Mention:
    """A pronoun to retell, from offset `start` up to `end`. Rules decide what is None."""

    start: int
    end: int
    case: Case | None = None
    verbs: tuple[Verb, ...] | None = None
    """For a subject: the words that agree with it."""
    source: PronounSet | None = None
    """The set that it is now a form of."""

    @property
    def span(self) -> Span:
        """Where it stands in the text."""
        return Span(self.start, self.end)

    def with_case(self, case: Case) -> "Mention":
        """The mention in that case. Verbs that were found for another case are dropped."""
        return self if case == self.case else replace(self, case=case, verbs=None)


@dataclass(frozen=True, slots=True)
class Edit:
    """One replacement in a text."""

    old: Span
    new: Span
    """Where the replacement stands in the new text."""
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Rewritten:
    """A retold text, and the edits that made it, in reading order."""

    text: str
    edits: tuple[Edit, ...]
    left_behind: tuple[Edit, ...] = ()
    """Other forms of the sets that were retold. They are unchanged, and may be someone else's."""

    @classmethod
    def of(cls, text: str, changes: Iterable[Change]) -> "Rewritten":
        """Make changes in a text. Of two that overlap, the first is made."""
        pieces, edits, done, length = [], [], 0, 0
        for span, new in sorted(changes):
            if span.start >= done:
                start = length + span.start - done
                pieces += [text[done : span.start], new]
                done, length = span.end, start + len(new)
                edits.append(Edit(span, Span(start, length), text[span.start : span.end], new))
        return cls("".join([*pieces, text[done:]]), tuple(edits))

    def moved(self, span: Span) -> Span:
        """Where a span of the old text stands in the new one."""
        return Span(*map(self._moved, span))

    def as_dict(self) -> dict[str, object]:
        """The text, the edits and what was left behind, as JSON."""

        def placed(edit: Edit, **words: str) -> dict[str, object]:
            new = {"new_start": edit.new.start, "new_end": edit.new.end}
            return {**edit.old._asdict(), **words, **new}

        return {
            "text": self.text,
            "edits": [placed(edit, before=edit.before, after=edit.after) for edit in self.edits],
            "left_behind": [placed(edit, token=edit.before) for edit in self.left_behind],
        }

    def _moved(self, offset: int) -> int:
        edits = self.edits
        done = bisect_right(edits, offset, key=lambda edit: edit.old.end)
        if done < len(edits) and edits[done].old.start < offset:
            return edits[done].new.end  # the "'s" of "bun's" is now part of one word
        return offset + (edits[done - 1].new.end - edits[done - 1].old.end if done else 0)


class Rewriter:
    """One text, read once, in which pronouns are found and retold. It may use any of `sets`."""

    def __init__(self, text: str, sets: SetIndex | None = None) -> None:
        self._text, self._sets, self._tokens = text, sets or shipped_index(), tokenize(text)
        self._contracted = {word.start: word for word in self._tokens.contracted}
        self._links = link_spans(text)

    def find(self, sources: Iterable[PronounSet] = ()) -> list[Mention]:
        """Every pronoun, in reading order. `sources` are sets that the text is known to use."""
        mentions, taken = [], set[int]()
        for pronouns in (*sources, *self._sets_in_use()):
            for mention in self.mentions_of(pronouns):
                if taken.isdisjoint(range(*mention.span)):
                    taken.update(range(*mention.span))
                    mentions.append(mention)
        return sorted(mentions, key=lambda mention: mention.start)

    def mentions_of(self, pronouns: PronounSet) -> list[Mention]:
        """Every form of a set, whoever it refers to, with the case that the rules give it."""
        return [
            Mention(*span, self._case(span, pronouns.cases_of(self._at(span))), source=pronouns)
            for span in self._outside_links(pronouns)
        ]

    def possible_sets(self) -> set[PronounSet]:
        """The sets with a form that begins as some word of the text does."""
        return {pronouns for piece in self._starts for pronouns in self._sets.like(piece)}

    def changes(self, mentions: Iterable[Mention], usage: Usage) -> list[Change]:
        """What `rewrite` would change, in reading order."""
        return self._differing(self._retold(self._to_retell(mentions, usage), usage))

    def rewrite(
        self, mentions: Iterable[Mention], usage: Usage, alike: Iterable[Span] = ()
    ) -> Rewritten:
        """Change the mentions and their verbs, and nothing else.

        `alike` are further pronouns that may be of the mentions' set, where no known set says so.
        """
        mentions = self._to_retell(mentions, usage)
        retold = self._retold(mentions, usage)
        result = Rewritten.of(self._text, self._differing(retold))
        left_behind, taken = [], {at for span in retold for at in range(*span)}
        for span in sorted({*self._same_set(mentions, usage.sets), *alike}):
            if taken.isdisjoint(range(*span)):
                taken.update(range(*span))
                left_behind.append(Edit(span, result.moved(span), self._at(span), self._at(span)))
        return replace(result, left_behind=tuple(left_behind))

    def _at(self, span: Span) -> str:
        return self._text[span.start : span.end]

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        """Where each piece stands, so that a set is found without a search of the whole text."""
        starts = defaultdict(list)
        for piece in PIECE.finditer(self._text):
            starts[first_piece(piece[0])].append(piece.start())
        for subject in self._tokens.contracted.values():
            starts[first_piece(self._at(subject))].append(subject.start)
        return starts

    def _outside_links(self, pronouns: PronounSet) -> list[Span]:
        return [span for span in self._occurrences(pronouns) if not in_link(span, self._links)]

    def _occurrences(self, pronouns: PronounSet) -> list[Span]:
        spans, end, text = [], 0, self._text
        pieces = set(map(first_piece, pronouns.forms))
        for start in sorted({at for piece in pieces for at in self._starts.get(piece, ())}):
            if start >= end and (match := _pattern(pronouns).match(text, start)):
                spans.append(Span(start, end := match.end()))
            if word := self._contracted.get(start):
                is_slashed = "/" in text[max(start - 1, 0) : word.end + 1]
                if not (is_slashed or pronouns.cases_of(self._at(word))):
                    spans.append(self._tokens.contracted[word])
        return sorted(span for span in spans if pronouns.cases_of(self._at(span)))

    def _sets_in_use(self) -> list[PronounSet]:
        """The fewest sets that account for the forms that are no ordinary words."""
        ordinary, candidates = ordinary_words() | {"one", "one's"}, []
        for pronouns in filter(self.possible_sets().__contains__, self._sets.all):
            spans = self._occurrences(pronouns)
            forms = {form_key(self._at(span)) for span in spans}
            is_stem = pronouns.kind in STEM_KINDS
            if telling := forms & {pronouns.key[-1]} if is_stem else forms - ordinary:
                candidates.append((len(forms), spans[0].start, pronouns, telling))
        chosen, covered = {}, set[str]()
        for _, start, pronouns, telling in sorted(candidates, key=lambda row: -row[0]):
            if not telling <= covered:
                chosen[pronouns] = start
                covered |= telling
        return sorted(chosen, key=chosen.__getitem__)

    def _case(self, span: Span, possible: Collection[Case]) -> Case:
        is_subject = is_contracted(self._tokens, span)
        return "subjective" if is_subject else choose_case(self._tokens, span, possible)

    def _sources(self, mention: Mention) -> Sequence[PronounSet]:
        if mention.source:
            return [mention.source]
        form = self._at(mention.span)
        return [pronouns for pronouns in self._sets.like(form) if pronouns.cases_of(form)]

    def _to_retell(self, given: Iterable[Mention], usage: Usage) -> list[Mention]:
        """The mentions in reading order. With "any", only those of a refused set."""
        if usage.way == "unknown":
            whose = f"{usage.name}’s pronouns" if usage.name else "The pronouns"
            raise InputError(f"{whose} are {usage}. Settle that first, or use the name alone.")
        mentions = sorted(set(given), key=lambda mention: mention.span)
        _check_spans(self._text, mentions)
        for at, mention in enumerate(mentions):  # a tagger may take all of "xes" for the pronoun
            subject = self._tokens.contracted.get(mention.span)
            if subject and not self._sources(replace(mention, source=None)):
                mentions[at] = Mention(*subject)
        if usage.way != "any":
            return mentions
        return [m for m in mentions if any(s.cases_of(self._at(m.span)) for s in usage.refused)]

    def _retold(self, mentions: Sequence[Mention], usage: Usage) -> dict[Span, str]:
        cases = [(mention.span, mention.case or self._case_of(mention)) for mention in mentions]
        pronouns: dict[Span, str] = {}
        verbs: dict[Span, str] = {}
        turns = count_turns(self._tokens, cases)
        for mention, (span, case), turn in zip(mentions, cases, turns, strict=True):
            target = usage.sets[turn % len(usage.sets)] if usage.sets else name_as_set(usage.name)
            pronouns[span] = self._with_capitals(target.form(case), mention)
            if case == "subjective":
                is_changed = pronouns[span] != self._at(span)
                verbs |= self._verbs(mention, target, is_changed=is_changed, by_name=not usage.sets)
        return verbs | pronouns  # in "bun buns", the rules may take a chosen mention for a verb

    def _differing(self, retold: Mapping[Span, str]) -> list[Change]:
        return sorted((span, new) for span, new in retold.items() if new != self._at(span))

    def _case_of(self, mention: Mention) -> Case:
        form = self._at(mention.span)
        if possible := {case for own in self._sources(mention) for case in own.cases_of(form)}:
            return self._case(mention.span, possible)
        remedy = "Give its case, or add its set."
        raise InputError(f"“{form[:40]}” is not a form of a known set. {remedy}")

    def _same_set(self, mentions: list[Mention], wanted: Sequence[PronounSet]) -> Iterator[Span]:
        """All forms of the mentions' sets, in any spelling, but for those that are wanted."""
        sources = {pronouns for mention in mentions for pronouns in self._sources(mention)}
        for pronouns in sources.union(*(self._sets.with_subject(s.subjective) for s in sources)):
            for span in self._outside_links(pronouns):
                if not any(own.cases_of(self._at(span)) for own in wanted):
                    yield span

    def _with_capitals(self, new: str, mention: Mention) -> str:
        old, span = self._at(mention.span), mention.span
        as_spelled = any(old in own.forms for own in self._sources(mention))  # as the name DJ is
        in_capitals = sum(map(str.isupper, old)) > 1 and old.isupper() and not as_spelled
        if in_capitals or (old == old.upper() and self._tokens.shouts(span)):
            return new.upper()
        # An emoji, a number or a name does not show whether it stands first in a sentence.
        silent = not old[0].islower() and (as_spelled or not old[0].isupper())
        capital = self._tokens.starts_sentence(span) if silent else old[0].isupper()
        return new[0].title() + new[1:] if capital else new

    def _verbs(
        self, subject: Mention, target: PronounSet, *, is_changed: bool, by_name: bool
    ) -> dict[Span, str]:
        """The subject's verbs and clitic, as they must read after the target's subject form."""
        tokens, sources, verbs = self._tokens, self._sources(subject), subject.verbs
        plural, changes = bool(sources and sources[0].plural), {}
        clitic, is_bare = clitic_after(tokens, subject.span), is_contracted(tokens, subject.span)
        if verbs is None or is_bare:  # a tagger has seen few of those
            verbs = tuple(find_verbs(tokens, subject.span, plural=plural))
        if clitic and is_bare and is_changed:
            changes[clitic.span] = as_meant(tokens, clitic)  # "Kims" or "hell" would mislead
        if plural != target.plural or not sources:
            changes |= {verb.span: agreeing(tokens, verb, plural=target.plural) for verb in verbs}
        if by_name and clitic and (modal := spelt_out(tokens, clitic)):  # Kim'll reads badly
            changes[clitic.span] = modal
        return changes


def name_as_set(name: str) -> PronounSet:
    """A name in the place of each form: Kim, Kim, Kim's, Kim's, Kim's self."""
    if not name:
        raise InputError("This needs the person’s name, to use in place of pronouns.")
    return PronounSet.of((name, name, f"{name}'s", f"{name}'s", f"{name}'s self"), "nameself")


@lru_cache(maxsize=4096)
def _pattern(pronouns: PronounSet) -> regex.Pattern[str]:
    forms = set(pronouns.forms)
    if pronouns.plural:
        forms |= {REFLEXIVE_ENDING.sub(end, pronouns.reflexive) for end in ("self", "selves")}
    spelled = (
        "\ufe0f?".join("['’]" if c in "'’" else regex.escape(c) for c in form.replace("\ufe0f", ""))
        for form in sorted(forms, key=len, reverse=True)
    )
    # Not inside a word or a joined emoji, nor in she/her, he-man or I've.
    edge = r"[\p{L}\p{N}\p{M}\p{Emoji_Modifier}\u200d]"
    pattern = rf"(?<!{edge}|{edge}[-/'’])(?:{'|'.join(spelled)})\ufe0f?+(?!{edge}|[-/]{edge})"
    return regex.compile(pattern, regex.IGNORECASE)


def _check_spans(text: str, mentions: Sequence[Mention]) -> None:
    verbs = {v.span for mention in mentions for v in mention.verbs or ()}
    spans = sorted([*verbs, *(mention.span for mention in mentions)])
    for start, end in spans:
        if not 0 <= start < end <= len(text):
            where = f"inside the text, of length {len(text)}"
            raise InputError(f"The span {start}:{end} is not {where}.")
    for earlier, later in pairwise(spans):
        if earlier.overlaps(later):
            raise InputError(f"The spans that start at {earlier.start} and {later.start} overlap.")
