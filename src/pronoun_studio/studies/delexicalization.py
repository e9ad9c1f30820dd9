"""Lauscher et al.'s section 6, and what CoNLL F1 leaves out: who stays linked, by pronoun set."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from operator import sub

from pronoun_studio.domain.documents import Chain, Document, with_words
from pronoun_studio.english import lexicon
from pronoun_studio.english.treebank import case_of
from pronoun_studio.formats.study_tables import Number, Rows, grouped, points, signed
from pronoun_studio.metrics.coreference import (
    METRICS,
    SCORE_COLUMNS,
    ChainScores,
    LinkRate,
    link_rate,
    score_corpus,
)
from pronoun_studio.pronouns.invented import INVENTED_KINDS, Inventor
from pronoun_studio.pronouns.paradigms import PARADIGMS
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.pronouns.tagged import Analysis, Knowledge, Pronoun, Statement
from pronoun_studio.runtime.frames import Records, Tabular, typed
from pronoun_studio.runtime.model_options import DELEX_SETS
from pronoun_studio.runtime.progress import Progress
from pronoun_studio.runtime.wording import percent

Analyse = Callable[..., list[Analysis]]
"""As `actions.Models.analyse`."""

BASELINE = "reproduction"
AS_WRITTEN = "he and she, as written"
_TAGS = ("PRP", "PRP$")
_PAPER_ORDER = ("muc", "ceafe", "bcub")
COMPARED = ("surface", "delex", DELEX_SETS, "bucket", "posthoc")
_ROWS = {
    "replace all": "prp",
    "careful delexicalization": "delex",
    "delex with sets": DELEX_SETS,
    "bucketing": "bucket",
    "post-hoc": "posthoc",
}


@dataclass(frozen=True, slots=True)
class Results(Tabular):
    """The scores of the delexicalization experiment."""

    replacements: dict[str, Counter[str]]
    """Table 4: for each split, how many PRP and PRP$."""
    scores: dict[str, ChainScores]
    """Table 5."""
    links: dict[str, dict[str, LinkRate]]
    """By pronoun set, then by system."""
    retold_scores: dict[str, dict[str, ChainScores]]
    """The same, as CoNLL scores: a model could raise its link rate by linking everything."""

    def as_dict(self) -> dict[str, object]:
        """What `--json` prints."""
        links = {
            title: {
                system: asdict(link) | {"rate": link.rate, "conll_f1": scores[system].conll_f1}
                for system, link in self.links[title].items()
            }
            for title, scores in self.retold_scores.items()
        }
        return {
            "replacements": {s: {t: n[t] for t in _TAGS} for s, n in self.replacements.items()},
            "scores": {row: s.as_dict() | {"average": s.average} for row, s in self.scores.items()},
            "links": links,
        }

    def records(self) -> dict[str, Records]:
        """Table 5's scores, Table 4's replacements, and the links by set and system."""
        scores = (
            (system, *row)
            for system, own in self.scores.items()
            for row in own.records()["scores"].rows
        )
        counts = ((split, tag, n[tag]) for split, n in self.replacements.items() for tag in _TAGS)
        by_set = typed(str, "set system") | typed(int, "linked pronouns")
        links = (
            (title, name, *astuple(link), link.rate, self.retold_scores[title][name].conll_f1)
            for title, by_system in self.links.items()
            for name, link in by_system.items()
        )
        return {
            "scores": Records({"system": str} | SCORE_COLUMNS, scores),
            "replacements": Records({"split": str, "tag": str, "n": int}, counts),
            "links": Records(by_set | typed(float, "rate conll_f1"), links),
        }

    def tables(self) -> dict[str, Rows]:
        """The tables as they are printed, by title."""
        count = self.links[AS_WRITTEN]["surface"].pronouns
        columns = [*self.replacements.values(), sum(self.replacements.values(), Counter[str]())]
        links: Rows = [[t, *(self._link(t, name) for name in COMPARED)] for t in self.links]
        tags: Rows = [[tag, *(grouped(counts[tag]) for counts in columns)] for tag in _TAGS]
        return {
            "Pronoun replacements (Table 4)": [
                ["", *self.replacements, "total"],
                *tags,
                ["total", *(grouped(counts.total()) for counts in columns)],
            ],
            "Precision, recall and F1 (Table 5)": self._scores(),
            f"Link rate of {count:,} he and she forms, and CoNLL F1": [["", *COMPARED], *links],
        }

    def _scores(self) -> Rows:
        def figures(scores: ChainScores) -> list[float]:
            groups = [*(scores[name].as_dict() for name in _PAPER_ORDER), scores.average]
            return [value for group in groups for value in group.values()]

        titles = [*(METRICS[name] for name in _PAPER_ORDER), "Mean"]
        base, body = figures(self.scores[BASELINE]), list[list[str | Number]]()
        for row, scores in self.scores.items():
            body.append([row, *map(points, figures(scores))])
            if row != BASELINE:
                body.append(["  Δ", *map(signed, map(sub, figures(scores), base))])
        return [["", *(cell for title in titles for cell in (f"{title} P", "R", "F1"))], *body]

    def _link(self, title: str, system: str) -> str:
        rate, scores = self.links[title][system].rate, self.retold_scores[title][system]
        return f"{percent(rate, 1)} ({points(scores.conll_f1)})"


def run(
    splits: Mapping[str, Sequence[Document]],
    test: Sequence[Document],
    sets: Sequence[PronounSet],
    seed: int,
    begin: Callable[[Progress], Analyse],
) -> Results:
    """Count pronouns in the `splits`, and score each system on `test`, also retold in `sets`.

    `begin` announces a step, and returns the function that runs the models for it.
    """
    analyse = begin(Progress("Table 4"))
    counts = {name: _count(documents, analyse) for name, documents in splits.items()}

    analyse = begin(Progress("Table 5"))
    analyses = analyse(test, ["surface", *_ROWS.values()])
    replaced = [_with(a.document, _as_tags(a)) for a in analyses]
    scores = {BASELINE: _score(analyses, "surface")}
    scores["replace test set"] = _score(analyse(replaced, "surface"), "surface")
    scores |= {row: _score(analyses, system) for row, system in _ROWS.items()}

    inventor = Inventor(test, random.Random(seed), held_out=True)
    choices: dict[str, PronounSet | str] = {pronouns.short: pronouns for pronouns in sets}
    choices |= {f"unseen {kind}": kind for kind in INVENTED_KINDS}
    answers = {AS_WRITTEN: analyses}
    for title, choice in choices.items():
        answers[title] = []
        for done, analysis in enumerate(analyses):
            analyse = begin(Progress(f"Retold in {title}", done, len(analyses)))
            answers[title].append(_retold(analysis, choice, inventor, analyse))
    return Results(
        counts,
        scores,
        {t: {p: _links(analyses, told, p) for p in COMPARED} for t, told in answers.items()},
        {t: {p: _score(told, p) for p in COMPARED} for t, told in answers.items()},
    )


def _count(documents: Sequence[Document], analyse: Analyse) -> Counter[str]:
    """By the corpus's own tags, as in the paper, and by the tagger's where it has none."""
    tags = [word.tag for document in documents for word in document.syntax or ()]
    if untagged := [document for document in documents if not document.syntax]:
        for analysis in analyse(untagged, ()):
            tags += _as_tags(analysis).values()
    return Counter(tag for tag in tags if tag in _TAGS)


def _as_tags(analysis: Analysis) -> Mapping[int, str]:
    return PARADIGMS["prp"].read(analysis, Knowledge()).changes


def _score(analyses: Sequence[Analysis], system: str) -> ChainScores:
    """Without singletons, as in OntoNotes."""
    return score_corpus(
        ([c for c in a.document.chains or () if c[1:]], a.resolutions[system].chains)
        for a in analyses
    )


def _links(originals: Sequence[Analysis], told: Sequence[Analysis], system: str) -> LinkRate:
    rates = (
        link_rate(
            original.document.chains or (),
            answer.resolutions[system].chains,
            {pronoun.word for pronoun in _he_and_she(original)},
            {pronoun.word for pronoun in original.pronouns},
        )
        for original, answer in zip(originals, told, strict=True)
    )
    return sum(rates, LinkRate())


def _he_and_she(analysis: Analysis) -> Iterator[Pronoun]:
    """In their gold cases, if the corpus has tags, so that the retold text is sound."""
    document = analysis.document
    for pronoun in analysis.pronouns:
        if pronoun.source and pronoun.source.kind == "gendered":
            at = pronoun.word
            gold = case_of(document.words[at], document.syntax[at]) if document.syntax else None
            yield replace(pronoun, case=gold or pronoun.case)


def retell_words(
    analysis: Analysis, choice: PronounSet | str, inventor: Inventor
) -> tuple[Document, dict[int, Pronoun], tuple[Statement, ...]]:
    """He becomes one set and she another, or both the one given. Gold chains still hold.

    Also the changed pronouns, and what each named person of the gold chains would state.
    """
    document = analysis.document
    chain_of = {p.first: c for c in document.chains or () for p in c if p.first == p.last}
    pronouns = {pronoun.word for pronoun in analysis.pronouns}
    invented: dict[PronounSet | None, PronounSet] = {}
    changes, changed, statements = {}, {}, {}
    for pronoun in _he_and_she(analysis):
        chain = chain_of.get(pronoun.word, ())
        name = _name_in(document, chain, pronouns)
        if isinstance(choice, PronounSet):
            new = choice
        elif choice == "nameself" and name:
            new = PronounSet.from_stem(name, choice)
        else:
            new = invented[pronoun.source] = invented.get(pronoun.source) or inventor.invent(choice)
        statements[chain] = Statement((new,), (name,) if name else ())
        form = new.form(pronoun.case)
        is_capital = document.words[pronoun.word][0].isupper()
        changes[pronoun.word] = form[0].upper() + form[1:] if is_capital else form
        changed[pronoun.word] = replace(pronoun, source=new)
        for verb, is_have in pronoun.verbs if new.plural else ():
            changes[verb] = lexicon.as_plural(lexicon.plain(document.words[verb]), is_have=is_have)
    return _with(document, changes), changed, tuple(statements.values())


def _retold(
    analysis: Analysis, choice: PronounSet | str, inventor: Inventor, analyse: Analyse
) -> Analysis:
    document, changed, statements = retell_words(analysis, choice, inventor)
    if not changed:
        return analysis
    (untold,) = analyse(document, [name for name in COMPARED if name != "posthoc"])
    (told,) = analyse(document, "posthoc", knowledge=Knowledge(statements=statements))
    return replace(untold, resolutions={**untold.resolutions, **told.resolutions})


def _name_in(document: Document, chain: Chain, pronouns: set[int]) -> str:
    """The word that most often ends a mention made of capitalised words alone."""
    names = Counter(
        document.words[last]
        for first, last in chain
        if last not in pronouns
        and document.words[last].isalpha()
        and len(document.words[last]) < 30
        and all(word[:1].isupper() for word in document.words[first : last + 1])
    )
    return next((name for name, _ in names.most_common(1)), "")


def _with(document: Document, changes: Mapping[int, str]) -> Document:
    sentences = with_words(document.sentences or (), changes)
    return Document.from_sentences(document.key, sentences, document.chains)
