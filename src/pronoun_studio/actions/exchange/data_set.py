"""Exports a Hugging Face data set folder."""

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from pronoun_studio.actions.exchange.chains_out import originals_and_shown
from pronoun_studio.actions.exchange.gold_out import card, gold_fields, gold_rows
from pronoun_studio.actions.exchange.job import Job
from pronoun_studio.domain.documents import Document
from pronoun_studio.formats import huggingface
from pronoun_studio.formats.conversion_warnings import Loss
from pronoun_studio.formats.huggingface import CHAINS
from pronoun_studio.formats.rows import Row, parquet_writer
from pronoun_studio.runtime.errors import InputError, OutputError
from pronoun_studio.runtime.wording import counted

TEXT_OF_CHAINS = Loss("document", "Left out the chains of {}, which need their text.")


def write_data_set(job: Job) -> None:
    folder, result, options = job.result.path, job.result, job.options
    huggingface.check_folder(folder)
    parts = _Parts(job)
    _write_gold(job, parts)
    documents: defaultdict[str, list[Document]] = defaultdict(list)
    if job.ids_only:
        result.losses.add(TEXT_OF_CHAINS, count=len(job.project.gold_chains.keys()))
    elif not options.task:
        pairs = list(originals_and_shown(job))
        splits = ["train"] * len(pairs)
        if options.splits:
            splits = job.splitter.of_documents([original for original, _ in pairs])
        for split, (_, document) in zip(splits, pairs, strict=True):
            documents[split].append(document)
    for split, texts in documents.items():
        huggingface.write_documents(parts.draft(CHAINS, split), texts)
    if not parts.splits:
        raise InputError("There is no gold yet, and `datasets` cannot open an empty data set.")

    simulated = any(one.simulated for one in job.project.setup.annotators())
    size = result.items + result.documents
    header = huggingface.header(folder.resolve().name, parts.splits, size, simulated=simulated)
    result.card = folder / huggingface.CARD
    job.write(result.card, [header, "", card(job, *_usage(job, parts.splits))])


def _write_gold(job: Job, parts: "_Parts") -> None:
    fields = {n: list if kind is dict else kind for n, kind in gold_fields(job).items()}
    writers: dict[tuple[str, str], Callable[[Row], None]] = {}
    with ExitStack() as files:
        for row in gold_rows(job):
            for name in (name for name, kind in fields.items() if kind is list):
                row[name] = [{"annotator": who, "value": value} for who, value in row[name].items()]
            if (place := (row["task"], row.get("split", "train"))) not in writers:
                writers[place] = files.enter_context(parquet_writer(parts.draft(*place), fields))
            writers[place](row)


class _Parts:
    """Makes folders as they are needed, and takes them back on failure."""

    def __init__(self, job: Job) -> None:
        self._job, self._folder = job, job.result.path
        self._made: list[Path] = []
        self.splits: dict[str, list[str]] = {}
        job.files.push(self._finish)

    def draft(self, part: str, split: str) -> Path:
        self.splits.setdefault(part, []).append(split)
        for path in (self._folder, self._folder / "data", self._folder / "data" / part):
            if not path.is_dir():
                try:
                    path.mkdir()
                except OSError as error:
                    problem = f"Cannot make the folder {path}: {error.strerror}."
                    raise OutputError(problem) from error
                self._made.append(path)
        return self._job.draft(self._folder / huggingface.data_file(part, split))

    def _finish(self, failure: object, *_: object) -> None:
        for path in reversed(self._made) if failure else ():
            with suppress(OSError):
                path.rmdir()


def _usage(job: Job, parts: dict[str, list[str]]) -> list[str]:
    name = json.dumps(job.result.path.resolve().name, ensure_ascii=False)
    calls = [f"load_dataset({name})"]
    calls += [f'load_dataset({name}, "{part}")' for part in parts if len(parts) > 1]
    blocks = [
        "## Loading",
        "\n".join(["```python", "from datasets import load_dataset\n", *calls, "```"]),
    ]
    if CHAINS in parts:
        blocks.append(
            f"The chains are those of {counted(job.result.documents, 'document')}. A mention in "
            "`clusters` is `[first, last]`, counting the words of `sentences` through the "
            "document. Documents that came from another corpus keep that corpus’s licence."
        )
    return blocks
