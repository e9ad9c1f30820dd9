"""WinoBias, WinoPron and Winogender."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from pronoun_studio.actions.bias.rules import with_syntax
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
from pronoun_studio.pronouns.paradigms import PARADIGMS
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.errors import InputError, ParserMissingError
from pronoun_studio.runtime.outputs import write_output
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress
from pronoun_studio.runtime.resources import resource
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.studies.bias import winobias, winopron
from pronoun_studio.studies.bias.items import (
    DEFAULT_SYSTEMS,
    RULES,
    Answers,
    Chains,
    Item,
    check_systems,
)
from pronoun_studio.systems.rules.resolver import resolve

_OWN = "Built-in sentences"
_ITEMS_A_STEP = 32


class Challenge(Study[R]):
    """Sentences that each system answers."""

    def __init__(
        self,
        items: Sequence[Item],
        summarise: Callable[[Answers, Sequence[str]], R],
        systems: Sequence[str],
    ) -> None:
        check_systems(systems)
        self.documents = [item.document for item in items]
        self._items, self._summarise = items, summarise
        self._systems = list(dict.fromkeys(systems))
        self._answers: dict[str, dict[str, Chains]] = {system: {} for system in self._systems}
        self._warnings: dict[str, str] = {}
        self._done = 0 if systems else len(items)

    @property
    def stage(self) -> Progress:
        return Progress("Resolving", self._done, len(self.documents))

    def results(self) -> R:
        return self._summarise(self._answers, list(self._warnings.values()))

    def write_sentences(self, path: PathLike, *, force: bool = False) -> None:
        """As CoNLL-2012 without chains, for another system to be run on."""
        lines = conll.write((one.bare() for one in self.documents), Losses())
        write_output(Path(path), "".join(f"{line}\n" for line in lines), force=force)

    def add_output(self, path: PathLike, name: str | None = None) -> None:
        """Another system's chains, in any format. Sentences are found by their text."""
        name = one_line(name or Path(path).stem).strip()
        if name in (*PARADIGMS, *RULES):
            name = f"{name} (file)"
        theirs = read_chains(path, predicted=True)
        # Some tools write chains with the key alone.
        index = {_letters(one) or one.key: one for one in reversed(theirs)}
        found = {
            ours.key: chains
            for ours in self.documents
            if (other := index.get(_letters(ours)) or index.get(ours.key))
            and (chains := chains_over(ours, other)) is not None
        }
        if not found:
            raise InputError(
                f"{Path(path).name} has none of these sentences. Run the system on the same data."
            )
        self._answers[name] = {one.key: found.get(one.key, ()) for one in self.documents}
        self._warnings.pop(name, None)
        if lacking := len(self.documents) - len(found):
            self._warnings[name] = (
                f"{name} lacks {lacking:,} of {counted(len(self.documents), 'sentence')}, "
                "which are scored as having no chains."
            )

    def _advance(self, models: Models, on_progress: OnProgress, cancelled: Cancelled) -> None:
        items = self._items[self._done : self._done + _ITEMS_A_STEP]
        found: list[tuple[str, Sequence[Document], Sequence[Chains]]] = []
        for stated in dict.fromkeys(item.stated for item in items):
            some = [item.document.bare() for item in items if item.stated == stated]
            sets = [stated] if stated else []
            answers = self._by_rules(models, some, sets, on_progress, cancelled)
            if names := [system for system in self._systems if system in PARADIGMS]:
                told = knowledge_of(sets=sets)
                read = models.analyse(
                    some, names, knowledge=told, on_progress=on_progress, cancelled=cancelled
                )
                answers |= {name: [one.resolutions[name].chains for one in read] for name in names}
            found += [(system, some, chains) for system, chains in answers.items()]
        for system, documents, chains in found:
            self._answers[system].update(zip((one.key for one in documents), chains, strict=True))
        self._done += len(items)

    def _by_rules(
        self,
        models: Models,
        documents: Sequence[Document],
        sets: Sequence[PronounSet],
        on_progress: OnProgress,
        cancelled: Cancelled,
    ) -> dict[str, list[Chains]]:
        if not (modes := [system for system in self._systems if system in RULES]):
            return {}
        try:
            parsed = with_syntax(models, documents, sets, on_progress, cancelled)
        except ParserMissingError as error:
            if modes == self._systems:
                raise
            self._systems = [system for system in self._systems if system not in modes]
            self._warnings["rules"] = f"The rule-based resolver is left out. {error}"
            return {}
        return {
            mode: [resolve(one, split=mode != "rules", sets=sets).chains for one in parsed]
            for mode in modes
        }


def winobias_study(
    path: PathLike | None = None,
    *,
    split: str = "test",
    systems: Sequence[str] = DEFAULT_SYSTEMS,
    outputs: Mapping[str, PathLike] | None = None,
) -> Challenge[winobias.WinoBiasResults]:
    """On the authors' files, or else on the product's own. `outputs` are other systems' chains."""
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
    """`single` takes the versions with one person, and `winogender` the zip's older templates."""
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
