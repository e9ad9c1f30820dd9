"""Documents with chains: reading them, keeping them in a project, scoring and comparing them."""

import dataclasses
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from pronoun_studio.actions.projects import PathLike, add_annotator, names_a_project, open_project
from pronoun_studio.domain.documents import Chain, Document, in_order
from pronoun_studio.formats import reading
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.metrics.coreference import ChainScores, score_corpus
from pronoun_studio.pronouns.alignment import chains_over, same_text
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.frames import Records, Tabular
from pronoun_studio.runtime.resources import read_resource
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import SUFFIX, Project

NOT_GOLD = Loss("document", "Left out {} still unfinished or in dispute.")
_SPLIT_NAMES = {"train": "train(?:ing)?", "dev": "dev(?:elopment)?|valid(?:ation)?", "test": "test"}


@dataclass(frozen=True, slots=True)
class ChainImport:
    """How many documents an import added, replaced and left alone, and for which annotator."""

    added: int
    replaced: int
    unchanged: int
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class ScoreResult(Tabular):
    """The scores of a response, how many documents they cover, and any warnings."""

    scores: ChainScores
    documents: int
    warnings: tuple[str, ...]

    def records(self) -> dict[str, Records]:
        """The table of its `scores`."""
        return self.scores.records()


def read_documents(
    path: PathLike,
    *,
    project: Project | None = None,
    predicted: bool = False,
    losses: Losses | None = None,
) -> list[Document]:
    """Read `path`: text, CoNLL-2012, CoNLL-U, JSON Lines, DocBin, a folder, or a project's gold.

    `project` is one that the caller has open, in case the path is its own. With `predicted`,
    a JSON line's "predicted_clusters" count before its "clusters". `losses` is told what
    the files hold that a `Document` cannot.
    """
    path, losses = Path(path), losses or Losses()
    with ExitStack() as stack:
        if not (project and path.exists() and path.samefile(project.path)):
            if not names_a_project(path):
                return reading.read_documents(path, losses, predicted=predicted)
            project = stack.enter_context(open_project(path))
        texts = project.gold_chains.texts()
        losses.add(NOT_GOLD, count=sum(text.gold_owner is None for text in texts))
        return [gold_document(project, text.key) for text in texts if text.gold_owner is not None]


def read_chains(
    path: PathLike,
    *,
    project: Project | None = None,
    predicted: bool = False,
    losses: Losses | None = None,
) -> list[Document]:
    """Read as `read_documents` does, with its arguments, but refuse a document without chains."""
    documents = read_documents(path, project=project, predicted=predicted, losses=losses)
    unmarked = [document for document in documents if document.chains is None]
    if not documents and Path(path).suffix == SUFFIX:
        raise InputError(
            f"{Path(path).name} has no chains that are gold yet. Finish or adjudicate some on the "
            "Chains page, or import some."
        )
    if not documents or unmarked:
        where = f" for “{unmarked[0].key[:60]}”" if 0 < len(unmarked) < len(documents) else ""
        raise InputError(
            f"{Path(path).name} has no chains{where}. Give CoNLL-2012, CoNLL-U with Entity marks, "
            "JSON Lines with “sentences” and “clusters”, a DocBin, or a project with gold chains."
        )
    return documents


def find_splits(corpus: PathLike) -> dict[str, Path]:
    """A folder's train, dev and test parts: subfolders or files with those words in their names."""
    folder = Path(corpus)
    entries = list(folder.iterdir()) if folder.is_dir() else []
    named_so = {
        split: [p for p in entries if re.search(rf"(?i)(?<![a-z])(?:{words})(?![a-z])", p.name)]
        for split, words in _SPLIT_NAMES.items()
    }
    if len(named_so["train"]) > 1 and (named_so["dev"] or named_so["test"]):
        raise InputError(  # reading the whole folder would train on the other parts too
            f"{folder.name} has several parts with “train” in their names. Put them into one "
            "subfolder called train."
        )
    return {split: parts[0] for split, parts in named_so.items() if len(parts) == 1}


def import_chains(
    project: Project | PathLike,
    documents: Iterable[Document],
    *,
    replace: bool = False,
    annotator: str | None = None,
) -> ChainImport:
    """Keep `documents` in `project` as gold, or as `annotator`'s work. A free path gets a project.

    A document whose key the project has, with other words or chains, needs `replace`.
    """
    by_key: dict[str, Document] = {}
    for document in documents:
        if document.chains is None or not document.words:
            raise InputError(f"“{document.key[:60]}” needs words and chains to be imported.")
        if not _is_held(document, by_key.setdefault(document.key, document)):
            raise InputError(f"Two documents are called “{document.key[:60]}”. Rename one.")
    with ExitStack() as stack:
        if not isinstance(project, Project):
            project = stack.enter_context(open_project(project, create=True))
        stack.enter_context(project.transaction())
        store, name = project.gold_chains, annotator and add_annotator(project, annotator).name
        added = replaced = 0
        for key, document in by_key.items():
            text, old = store.find(key), store.get(key, name)
            ours = store.document(text) if text else document
            if name and ours.words != document.words:
                document = _in_our_words(document, ours)
            if old and _is_held(document, old):
                continue
            is_taken = old is not None or ours.words != document.words
            if is_taken and not replace:
                raise InputError(
                    f"The project has other words or chains for “{key[:60]}”. "
                    "Rename this one, or import with --replace."
                )
            store.save(document, name)
            added, replaced = added + (not is_taken), replaced + is_taken
    return ChainImport(added, replaced, len(by_key) - added - replaced, name)


def _is_held(document: Document, by: Document) -> bool:
    """Whatever the order of the chains, and though a format may have lost other marks."""
    return (
        document.words == by.words
        and in_order(document.chains or ()) == in_order(by.chains or ())
        and set(document.non_referential) <= set(by.non_referential)
    )


def _in_our_words(document: Document, ours: Document) -> Document:
    """Annotators are compared word by word, but another tool may have split the text otherwise."""
    if not same_text(ours, document):
        raise InputError(f"The project has another text called “{ours.key[:60]}”. Rename this one.")
    marks = dataclasses.replace(document, chains=(document.non_referential,))
    (non_referential,) = chains_over(ours, marks) or ((),)
    chains = chains_over(ours, document)
    return dataclasses.replace(ours, chains=chains, non_referential=non_referential)


def gold_keys(project: Project) -> list[str]:
    """The keys of the project's documents that have gold chains."""
    return project.gold_chains.keys()


def gold_document(project: Project, key: str) -> Document:
    """The project's document with this key, with its gold chains."""
    if document := project.gold_chains.get(key):
        return document
    raise InputError(f"The project has no gold chains for “{key[:60]}”.")


def example_documents() -> list[Document]:
    """The invented texts that the Chains page offers. Their keys are their titles."""
    examples = tomllib.loads(read_resource("chain-examples.toml"))["examples"]
    return [Document(example["title"], example["text"].strip()) for example in examples]


def chains_for(document: Document, others: Sequence[Document]) -> tuple[Chain, ...] | None:
    """Another system's chains for a document that is in words, if it has any for that text."""
    for other in sorted(others, key=lambda other: other.key != document.key):
        may_be_ours = other.chains is not None and (other.words or other.key == document.key)
        if may_be_ours and (chains := chains_over(document, other)) is not None:
            return chains
    return None


def score(
    key: Sequence[Document], response: Sequence[Document], *, singletons: bool = True
) -> ScoreResult:
    """Score the `response`'s chains against the `key`'s. `singletons` counts chains of one mention.

    Documents pair up by their keys, or where none match, by their words or in order.
    """
    by_name: dict[str, list[Document]] = defaultdict(list)
    for document in response:
        by_name[_name(document)].append(document)
    answers = [by_name[_name(d)].pop(0) if by_name[_name(d)] else None for d in key]
    extra = sum(map(len, by_name.values()))
    warnings = []
    if not any(answers):
        if len(key) != len(response):
            raise InputError("The two have no document name in common. Are they of one corpus?")
        by_words = {document.words: document for document in response}
        is_by_text = len(by_words) == len(key) and all(d.words in by_words for d in key)
        answers, extra = [by_words[d.words] for d in key] if is_by_text else list(response), 0
        how = "by their words" if is_by_text else "in order"
        if len(key) > 1:
            warnings.append(f"No names match, so the documents are paired {how}.")

    def kept(chains: Iterable[Chain] | None) -> list[Chain]:
        return [chain for chain in chains or () if singletons or len(chain) > 1]

    pairs, reworded = [], 0
    for gold, answer in zip(key, answers, strict=True):
        chains = chains_over(gold, answer) if answer else ()
        if chains is None and answer and _is_reworded(gold, answer):
            chains, reworded = answer.chains, reworded + 1  # the official scorer reads no words
        if chains is None:
            fault = "has another text" if answer and answer.words else "has a mention past the end"
            raise InputError(f"For “{gold.key[:60]}”, the response {fault}.")
        pairs.append((kept(gold.chains), kept(chains)))
    notes = (
        (answers.count(None), "The response lacks {}, scored as having no chains."),
        (extra, "The key lacks {} of the response, left out."),
        (reworded, "The words differ in {}, scored by their places."),
    )
    warnings += [note.format(counted(count, "document")) for count, note in notes if count]
    return ScoreResult(score_corpus(pairs), len(key), tuple(warnings))


def _is_reworded(gold: Document, answer: Document) -> bool:
    """Whether it is the same text with a few words replaced, or with a filler for every word."""
    if len(answer.words) != len(gold.words):
        return False
    same = sum(a.casefold() == b.casefold() for a, b in zip(gold.words, answer.words, strict=True))
    return 2 * same >= len(gold.words) or 1 in (len(set(gold.words)), len(set(answer.words)))


def _name(document: Document) -> str:
    """Other tools write a first part as "name_0"."""
    return re.sub(r"_0+$", "", document.key)
