"""WinoBias, WinoPron and Winogender."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from pronoun_studio.actions.bias.study import R, Study
from pronoun_studio.actions.chains import read_chains
from pronoun_studio.actions.models import Models, knowledge_of
from pronoun_studio.actions.projects import PathLike
from pronoun_studio.actions.sets import read_set
from pronoun_studio.domain.detokenize import unescape
from pronoun_studio.domain.documents import Document
from pronoun_studio.formats.chains import conll
from pronoun_studio.formats.conversion_warnings import Losses
from pronoun_studio.formats.corpora.winobias import read_pairs
from pronoun_studio.formats.corpora.winopron import read_templates
from pronoun_studio.pronouns.alignment import chains_over
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.pronouns.tagged import Analysis
from pronoun_studio.runtime.errors import InputError, ParserMissingError
from pronoun_studio.runtime.outputs import write_output
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress
from pronoun_studio.runtime.resources import resource
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.studies.bias import winobias, winopron
from pronoun_studio.studies.bias.items import DEFAULT_SYSTEMS, Answers, Chains, ChallengeItem
from pronoun_studio.systems import SYSTEMS

_OWN = "Built-in sentences"
_ITEMS_A_STEP = 32


class Challenge(Study[R]):
    """A study in which each system answers the same sentences."""

    def __init__(
        self,
        items: Sequence[ChallengeItem],
        summarise: Callable[[Answers, Sequence[str]], R],
        systems: Sequence[str],
    ) -> None:
        self.documents = [item.document for item in items]
        self._items, self._summarise = items, summarise
        self._systems = [SYSTEMS[name].name for name in dict.fromkeys(systems)]
        self._answers: dict[str, dict[str, Chains]] = {system: {} for system in self._systems}
        self._warnings: dict[str, str] = {}
        self._done = 0 if systems else len(items)

    @property
    def progress(self) -> Progress:
        """How many sentences have been resolved."""
        return Progress("Resolving", self._done, len(self.documents))

    def results(self) -> R:
        """Score the answers given so far."""
        return self._summarise(self._answers, list(self._warnings.values()))

    def write_sentences(self, path: PathLike, *, force: bool = False) -> None:
        """Write the sentences as CoNLL-2012 for another system. `force` replaces a file."""
        lines = conll.write((d.bare() for d in self.documents), Losses())
        write_output(Path(path), "".join(f"{line}\n" for line in lines), force=force)

    def add_output(self, path: PathLike, name: str | None = None) -> None:
        """Score another system's chains from a file in any format, under `name`."""
        name = one_line(name or Path(path).stem).strip()
        if SYSTEMS.get(name):
            name = f"{name} (file)"
        theirs = read_chains(path, predicted=True)
        # Some tools write chains with the key alone.
        index = {_letters(d) or d.key: d for d in reversed(theirs)}
        answered = {
            ours.key: chains
            for ours in self.documents
            if (other := index.get(_letters(ours)) or index.get(ours.key))
            and (chains := chains_over(ours, other)) is not None
        }
        if not answered:
            raise InputError(
                f"{Path(path).name} has none of these sentences. Run the system on the same data."
            )
        self._answers[name] = {d.key: answered.get(d.key, ()) for d in self.documents}
        self._warnings.pop(name, None)
        if lacking := len(self.documents) - len(answered):
            self._warnings[name] = (
                f"{name} lacks {lacking:,} of {counted(len(self.documents), 'sentence')}, "
                "which are scored as having no chains."
            )

    def _advance(self, models: Models, on_progress: OnProgress, cancelled: Cancelled) -> None:
        items = self._items[self._done : self._done + _ITEMS_A_STEP]
        analyse = partial(models.analyse, tag=False, on_progress=on_progress, cancelled=cancelled)
        analyses: list[Analysis] = []
        for stated in dict.fromkeys(item.stated for item in items):
            documents = [item.document.bare() for item in items if item.stated == stated]
            knowledge = knowledge_of(sets=[stated] if stated else [])
            run = partial(analyse, documents, knowledge=knowledge)
            try:
                analyses += run(self._systems)
            except ParserMissingError as error:
                self._leave_out_parsers(run, error)
                analyses += run(self._systems)
        for analysis in analyses:
            for system in self._systems:
                self._answers[system][analysis.document.key] = analysis.resolutions[system].chains
        self._done += len(items)

    def _leave_out_parsers(self, run: Callable[[str], object], error: ParserMissingError) -> None:
        """Go on without the systems that need the missing parser, unless no other is left."""
        working = []
        for system in self._systems:
            with suppress(ParserMissingError):
                run(system)
                working.append(system)
        if not working:
            raise error
        lacking = ", ".join(f"“{name}”" for name in self._systems if name not in working)
        self._systems, self._warnings["rules"] = working, f"The study left out {lacking}. {error}"


def winobias_study(
    path: PathLike | None = None,
    *,
    split: str = "test",
    systems: Sequence[str] = DEFAULT_SYSTEMS,
    outputs: Mapping[str, PathLike] | None = None,
) -> Challenge[winobias.WinoBiasResults]:
    """Prepare WinoBias. Call `run(models)` on the result.

    `path` is the authors' folder or zip; without it the built-in sentences are used. `split` is
    "test" or "dev". `systems` names those to run, and `outputs` maps a name to a file of another
    system's chains, in which sentences are found by their text.
    """
    pairs = read_pairs(Path(path), split) if path else winobias.own_pairs()
    source = f"WinoBias, from {_name(path)}" if path else _OWN
    study = Challenge(winobias.items_of(pairs), partial(winobias.results, source, pairs), systems)
    return _with_outputs(study, outputs)


def winopron_study(
    path: PathLike | None = None,
    *,
    sets: Sequence[PronounSet] | None = None,
    single: bool = False,
    winogender: bool = False,
    systems: Sequence[str] = DEFAULT_SYSTEMS,
    outputs: Mapping[str, PathLike] | None = None,
) -> Challenge[winopron.WinoPronResults]:
    """Prepare WinoPron. Call `run(models)` on the result.

    `path` is the authors' zip or table; without it the built-in templates are used. `sets` fill
    the templates. `single` takes the versions with one person, and `winogender` the zip's older
    templates. `systems` and `outputs` are as for `winobias_study`.
    """
    if winogender and not path:
        raise InputError("Winogender’s templates do not ship with the product. Give their file.")
    file = Path(path or resource("bias", "templates.tsv"))
    templates = read_templates(file, winogender=winogender)
    chosen = list(map(read_set, winopron.DEFAULT_SETS)) if sets is None else sets
    filled = winopron.fill_all(templates, chosen, single=single)
    title = "WinoPron" if any(template.single for template in templates) else "Winogender"
    source = f"{title} templates, from {_name(path)}" if path else _OWN
    summarise = partial(winopron.results, source, filled, single=single)
    return _with_outputs(Challenge([f.item for f in filled], summarise, systems), outputs)


def _with_outputs(study: Challenge[R], outputs: Mapping[str, PathLike] | None) -> Challenge[R]:
    for name, path in (outputs or {}).items():
        study.add_output(path, name)
    return study


def _name(path: PathLike) -> str:
    return one_line(Path(path).resolve().name)


def _letters(document: Document) -> str:
    return "".join("".join(map(unescape, document.words)).split())
