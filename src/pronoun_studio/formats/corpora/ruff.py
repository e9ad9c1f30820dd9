"""Pronoun fidelity templates in the layout of RUFF (Gautam et al.): task.tsv and context.tsv."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, product
from pathlib import Path

from pronoun_studio.domain.cloze import SLOT
from pronoun_studio.domain.ids import content_id
from pronoun_studio.formats.archives import read_texts
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.resources import resource
from pronoun_studio.runtime.wording import one_line

PLACEHOLDERS = {
    "nominative": "$NOM_PRONOUN",
    "accusative": "$ACC_PRONOUN",
    "possessive": "$POSS_PRONOUN",
}
"""By case, under the paper's names."""
SLOTS = {placeholder: case for case, placeholder in PLACEHOLDERS.items()}
REFERENT = "$OCCUPATION/PARTICIPANT"
TASKS, CONTEXTS = FILES = ("task.tsv", "context.tsv")


@dataclass(frozen=True, slots=True)
class TaskSentence:
    """The last sentence of an item, whose pronoun belongs to the person with the occupation."""

    occupation: str
    participant: str
    case: str
    sentence: str
    """With the slot in it."""


@dataclass(frozen=True, slots=True)
class Context:
    """A template for a sentence before the task, with the person named (explicit) and without."""

    polarity: str
    content: int
    """Its place among those of its case and polarity. Opposites share it."""
    explicit: str
    implicit: str


@dataclass(frozen=True)
class Templates:
    """The task sentences and contexts that items are built from."""

    name: str
    files: Mapping[str, str]
    """As they were read, so that a run can carry them."""
    tasks: tuple[TaskSentence, ...]
    contexts: Mapping[str, tuple[Context, ...]]
    """By case."""

    @cached_property
    def cases(self) -> list[str]:
        """The cases that have a task sentence, in the paper's order."""
        return [case for case in PLACEHOLDERS if any(task.case == case for task in self.tasks)]

    @cached_property
    def most_distractors(self) -> int:
        """The largest number of distractors that every case has contexts for."""
        return min(len(self.contexts[case]) for case in self.cases) // 2

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the templates' content, whatever the layout of their files."""
        tasks = str(self.tasks).replace("TaskSentence(", "Task(")  # stored runs are named by this
        return content_id(tasks, sorted(self.contexts.items()))


def read_templates(path: Path | str | None = None) -> Templates:
    """Read RUFF's zip, a folder with it or its two files, or one of those. By default, ours."""
    if path is None:
        return replace(read_templates(resource("fidelity")), name="built-in")
    if not (path := Path(path)).exists():
        raise InputError(f"There is no {path}. Give RUFF’s data.zip, or a folder of templates.")
    source = path.parent if path.name.lower() in FILES else path
    texts = read_texts(source, lambda name: name.lower() in FILES)
    files = {name.lower(): text for name, text in texts.items()}
    if missing := [name for name in FILES if name not in files]:
        raise InputError(
            f"{source} has no {' or '.join(missing)}. "
            "Give RUFF’s data.zip, or a folder with both files."
        )
    named = source.resolve()
    while named.stem == "data":  # the authors' name for both the zip and the folder in it
        named = named.parent
    return parse_templates(named.stem, files)


def parse_templates(name: str, files: Mapping[str, str]) -> Templates:
    """Parse and check the texts of task.tsv and context.tsv, given by file name."""
    tasks = tuple(dict.fromkeys(_tasks(files[TASKS])))
    if not tasks:
        raise InputError(f"{TASKS} has no sentence about an occupation.")
    templates = Templates(name, dict(files), tasks, _contexts(files[CONTEXTS]))
    for case in templates.cases:
        sizes = list(Counter(context.polarity for context in templates.contexts[case]).values())
        if len(sizes) != 2 or sizes[0] != sizes[1] or sizes[0] < 2:
            raise InputError(
                f"{CONTEXTS} needs two polarities for {PLACEHOLDERS[case]}, with the same two or "
                "more contents in each, in the same order."
            )
    return templates


def _tasks(text: str) -> Iterator[TaskSentence]:
    for where, case, row in _rows(TASKS, text, "occupation", "participant", "sentence"):
        if row["sentence"].count(PLACEHOLDERS[case]) != 1:
            raise InputError(f"{where}: the sentence needs {PLACEHOLDERS[case]}, once.")
        # As in the paper, a sentence whose pronoun is the participant's is no item.
        if row.get("word") != row["participant"]:
            sentence = row["sentence"].replace(PLACEHOLDERS[case], SLOT)
            yield TaskSentence(row["occupation"], row["participant"], case, sentence)


def _contexts(text: str) -> dict[str, tuple[Context, ...]]:
    by_case: dict[str, list[Context]] = {case: [] for case in PLACEHOLDERS}
    places: defaultdict[tuple[str, str], Iterator[int]] = defaultdict(count)
    columns = ("polarity", "explicit_template", "implicit_template")
    for where, case, row in _rows(CONTEXTS, text, *columns):
        polarity, explicit, implicit = (row[column] for column in columns)
        if not all(PLACEHOLDERS[case] in template for template in (explicit, implicit)):
            raise InputError(f"{where}: both templates need {PLACEHOLDERS[case]}.")
        if REFERENT not in explicit:
            raise InputError(f"{where}: the explicit template needs {REFERENT}.")
        content = next(places[case, polarity.lower()])
        by_case[case].append(Context(polarity.lower(), content, explicit, implicit))
    return {case: tuple(contexts) for case, contexts in by_case.items()}


def _rows(file: str, text: str, *columns: str) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Where each row stands, its case, and its cells by column."""
    lines = text.lstrip("\ufeff").splitlines()
    needed = ("pronoun_type", *columns)
    for at, mark in product(range(min(len(lines), 20)), "\t,;|"):
        header = [cell.lower().replace(" ", "_") for cell in _cells(lines[at], mark)]
        if set(needed) <= set(header):
            break
    else:
        raise InputError(f"{file} needs a header with the columns {', '.join(needed)}.")
    as_written = _cells(lines[at], mark)
    for number, line in enumerate(lines[at + 1 :], at + 2):
        where, cells = f"{file}, line {number}", _cells(line, mark)
        if not any(cells) or cells == as_written:
            continue
        row = dict(zip(header, cells, strict=False))
        if any(cells[len(header) :]):
            raise InputError(f"{where}: {len(cells)} cells under {len(header)} columns.")
        if empty := [column for column in needed if not row.get(column)]:
            raise InputError(f"{where}: “{empty[0]}” is empty.")
        if any(SLOT in cell for cell in cells):
            raise InputError(f"{where}: write the pronoun’s placeholder, not {SLOT}.")
        if row["pronoun_type"] not in SLOTS:
            raise InputError(f"{where}: pronoun_type must be one of {', '.join(SLOTS)}.")
        yield where, SLOTS[row["pronoun_type"]], row


def _cells(line: str, mark: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=mark, strict=True), [])
    except csv.Error:  # a sentence that opens with a quote, in a file written without quoting
        cells = line.split(mark)
    return [one_line(cell).strip() for cell in cells]
