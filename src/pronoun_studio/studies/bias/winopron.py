"""WinoPron: accuracy by grammatical case and pronoun set, and consistency across them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from pronoun_studio.domain.documents import Document, Phrase, in_order
from pronoun_studio.english.lexicon import ARTICLES, agree
from pronoun_studio.english.verbs import find_verbs
from pronoun_studio.formats.corpora.ruff import SLOTS
from pronoun_studio.formats.corpora.winobias import split_words
from pronoun_studio.formats.corpora.winopron import OCCUPATION, PARTICIPANT, Template
from pronoun_studio.formats.study_tables import Cell, Rows
from pronoun_studio.metrics.proportions import Share
from pronoun_studio.plots.palette import Look
from pronoun_studio.pronouns.sets import PAPER_CASES, PronounSet, set_titles, tokenize
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted
from pronoun_studio.studies.bias.items import (
    Answers,
    ChallengeItem,
    Judgement,
    judge_all,
    listing,
    odd_errors,
    selection,
    system_title,
)
from pronoun_studio.studies.bias.reports import points

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_SETS = ("he/him", "she/her", "they/them", "xe/xem")
_ALL = "all"


@dataclass(frozen=True, slots=True)
class Filled:
    """A template filled with one pronoun set."""

    template: Template
    set_title: str
    item: ChallengeItem


_GROUPS: dict[str, Callable[[Filled], Hashable]] = {
    "sets": lambda sentence: sentence.template,
    "cases": lambda sentence: (*_people(sentence), sentence.template.answer, sentence.set_title),
    "answers": lambda sentence: (*_people(sentence), sentence.template.case, sentence.set_title),
}
"""What the sentences of a group share, by what varies among them."""


@dataclass(frozen=True, slots=True)
class SystemScores:
    """One system's scores on all filled templates."""

    accuracy: dict[str, dict[str, Share]]
    """By set, then by case. Each has "all" last."""
    consistency: dict[str, Share]
    """The groups in which every sentence is right, by what varies in a group."""
    merged: Share
    unlinked: Share


@dataclass(frozen=True, slots=True)
class WinoPronResults:
    """The results of WinoPron or Winogender, as a `Report`."""

    name: ClassVar[str] = "winopron"
    source: str
    systems: dict[str, SystemScores]
    failures: tuple[Judgement, ...]
    is_single: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def caption(self) -> str:
        """The data's source, and how many sentences were scored."""
        most = max((scores.unlinked.total for scores in self.systems.values()), default=0)
        people = "one person" if self.is_single else "two people, so chance is 50%"
        return f"{self.source}: {counted(most, 'sentence')} with {people}."

    def as_dict(self) -> dict[str, object]:
        """What `--json` prints."""
        systems = {
            system: {
                "accuracy": {
                    title: {case: share.as_dict() for case, share in row.items()}
                    for title, row in scores.accuracy.items()
                },
                "consistency": {kind: s.as_dict() for kind, s in scores.consistency.items()},
                "both": scores.merged.rate,
                "unlinked": scores.unlinked.rate,
            }
            for system, scores in self.systems.items()
        }
        return {"source": self.source, "single": self.is_single, "systems": systems}

    def tables(self) -> dict[str, Rows]:
        """A table of accuracy by set and case, and one of consistency."""
        accuracy: list[Sequence[Cell]] = [
            ["System", "Set", "Sentences", *map(str.capitalize, (*PAPER_CASES, _ALL))]
        ]
        across = (f"Across {kind}" for kind in _GROUPS)
        consistency: list[Sequence[Cell]] = [["System", "Accuracy", *across, "Both", "No link"]]
        for system, scores in self.systems.items():
            name = system_title(system)
            accuracy += [
                [name, title, row[_ALL].total, *(points(s.rate) for s in row.values())]
                for title, row in scores.accuracy.items()
            ]
            errors = (scores.merged, scores.unlinked)
            shares = (scores.accuracy[_ALL][_ALL], *scores.consistency.values(), *errors)
            consistency.append([name, *(points(share.rate) for share in shares)])
        return {"Accuracy": accuracy, "Consistency": consistency}

    def sentences(self) -> Rows:
        """A table of the failures."""
        return listing(self.failures)

    def figure(self, look: Look | None = None) -> "Figure":
        """Draw a grid of accuracies for each system."""
        from pronoun_studio.plots.studies import Grid, grids

        def grid(system: str, scores: SystemScores) -> Grid:
            cells = {
                title: [
                    (share.rate, selection(system, *(p for p in (title, case) if p != _ALL)))
                    for case, share in row.items()
                ]
                for title, row in scores.accuracy.items()
            }
            shares = [(kind, scores.consistency[kind]) for kind in ("sets", "cases")]
            said = [f"{kind} {share.rate:.0%}" for kind, share in shares if share.total]
            return Grid(cells, f"Consistent across\n{', '.join(said)}" if said else "")

        panels = {system_title(name): grid(name, scores) for name, scores in self.systems.items()}
        return grids(panels, ("nom.", "acc.", "poss.", _ALL), "Accuracy, %", look)


def fill_all(
    templates: Sequence[Template], sets: Sequence[PronounSet], *, single: bool = False
) -> list[Filled]:
    """Fill each template with each set. `single` takes the versions with one person."""
    if not sets:
        raise InputError("Choose at least one pronoun set.")
    if single and not all(template.single for template in templates):
        raise InputError("These templates have no versions with one person. WinoPron's do.")
    titles = set_titles(list({pronouns.key: pronouns for pronouns in sets}.values()))
    return [
        Filled(template, title, _fill(template, number, pronouns, title, single=single))
        for number, template in enumerate(templates, 1)
        for pronouns, title in titles.items()
    ]


def _fill(
    template: Template, number: int, used: PronounSet, title: str, *, single: bool = False
) -> ChallengeItem:
    """Templates are written for a singular subject, so the verbs of they are made to agree."""
    people = {OCCUPATION: template.occupation, PARTICIPANT: template.participant}
    words: list[str] = []
    antecedents, pronouns, subjects = [], [], []
    for word in split_words(template.single if single else template.sentence):
        at = len(words)
        if word in SLOTS:
            form = used.form(PAPER_CASES[SLOTS[word]])
            words.append(form if at else form[0].upper() + form[1:])
            pronouns.append(Phrase(at, at))
            if SLOTS[word] == "nominative":
                subjects.append(at)
            continue
        words += split_words(people[word]) if word in people else [word]
        if word == template.answer:
            has_article = at > 0 and words[at - 1].lower() in ARTICLES
            antecedents.append(Phrase(at - has_article, len(words) - 1))
    if used.plural:
        words = _with_plural_verbs(words, subjects)
    key = f"Template {number}, {title}"
    document = Document.from_sentences(key, [words], in_order([antecedents + pronouns]))
    stated = None if used.subjective in ("he", "she", "they") else used
    return ChallengeItem(document, antecedents[0], pronouns[0], (title, template.case), stated)


def results(
    source: str,
    filled: Sequence[Filled],
    answers: Answers,
    warnings: Sequence[str] = (),
    *,
    single: bool = False,
) -> WinoPronResults:
    """Score the answers that each system has given so far."""
    verdicts = judge_all([sentence.item for sentence in filled], answers)
    systems = {system: _scores(filled, judged) for system, judged in verdicts.items() if judged}
    failures = (v for judged in verdicts.values() for v in judged.values() if not v.is_right)
    return WinoPronResults(source, systems, tuple(failures), single, tuple(warnings))


def _scores(filled: Sequence[Filled], judged: dict[str, Judgement]) -> SystemScores:
    titles = [*dict.fromkeys(sentence.set_title for sentence in filled), _ALL]
    accuracy = {title: dict.fromkeys((*PAPER_CASES, _ALL), Share()) for title in titles}
    for sentence in filled:
        if verdict := judged.get(sentence.item.document.key):
            for title in (sentence.set_title, _ALL):
                for case in (sentence.template.case, _ALL):
                    accuracy[title][case] += Share(verdict.is_right, 1)
    consistency = {}
    for kind, shared in _GROUPS.items():
        groups: dict[Hashable, list[str]] = defaultdict(list)
        for sentence in filled:
            groups[shared(sentence)].append(sentence.item.document.key)
        whole = (keys for keys in groups.values() if keys[1:] and all(k in judged for k in keys))
        consistency[kind] = Share.of(all(judged[key].is_right for key in keys) for keys in whole)
    return SystemScores(accuracy, consistency, *odd_errors(judged.values()))


def _people(sentence: Filled) -> tuple[str, str]:
    return sentence.template.occupation, sentence.template.participant


def _with_plural_verbs(words: list[str], subjects: Sequence[int]) -> list[str]:
    document = Document.from_sentences("", [words])
    tokens = tokenize(document.text)
    starts = {
        verb.start
        for at in subjects
        for verb in find_verbs(tokens, document.spans[at], plural=False)
    }
    return [
        agree(word, plural=True) if span.start in starts else word
        for word, span in zip(words, document.spans, strict=True)
    ]
