"""A Hugging Face data set: a folder of Parquet files, and a card whose header lists them."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from pronoun_studio.domain.documents import Document
from pronoun_studio.formats.interface import Destination
from pronoun_studio.formats.rows import GoldData, Row, Shares, parquet_writer
from pronoun_studio.runtime.errors import InputError, OutputError
from pronoun_studio.runtime.wording import counted

_CARD = "README.md"
_CHAINS, _DEFAULT = "chains", "default"
_SPLIT_NAMES = {"train": "train", "dev": "validation", "test": "test"}
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M")
_AS_LISTS: dict[type, tuple[type, tuple[str, str]]] = {
    dict: (list, ("annotator", "value")),
    Shares: (tuple, ("label", "share")),
}

_Parts = Mapping[str, Sequence[str]]
"""The splits of each task, and of the chains."""


def export(gold: GoldData, out: Destination) -> None:
    """Write a Parquet file for each split of each task and of the chains, and the card."""
    folder, parts = out.path, dict[str, list[str]]()
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file. A Hugging Face data set is a folder.")
    if not folder.absolute().parent.is_dir():
        raise OutputError(f"The folder {folder.parent} does not exist. Create it first.")

    def draft(part: str, split: str) -> Path:
        parts.setdefault(part, []).append(split)
        for path in (folder, folder / "data", folder / "data" / part):
            out.outputs.make_folder(path)
        return out.draft(folder / _data_file(part, split))

    items, documents = _write_gold(gold, draft), gold.documents()
    for split, texts in documents.items():
        _write_documents(draft(_CHAINS, split), texts)
    if not parts:
        raise InputError("There is no gold yet, and `datasets` cannot open an empty data set.")
    name, count = folder.resolve().name, sum(map(len, documents.values()))
    header = _header(name, parts, items + count, simulated=gold.simulated)
    out.card = folder / _CARD
    out.write_lines(["---", header, "---", "", gold.card(_usage(name, parts, count))], out.card)


def files_of(folder: Path, tasks: Sequence[str]) -> list[Path]:
    """The files that an export of those tasks may have written there. It leaves others alone."""
    parts = (*filter(_can_name_a_part, tasks), _CHAINS)
    names = (_data_file(part, split) for part in parts for split in _SPLIT_NAMES)
    return [folder / name for name in (_CARD, *names)]


def _can_name_a_part(task: str) -> bool:
    """A task's name becomes a folder's, and the project may be a stranger's."""
    return bool(re.fullmatch(r"\w[\w-]*", task)) and task.lower() not in (_CHAINS, _DEFAULT)


def _data_file(part: str, split: str) -> str:
    return f"data/{part}/{_SPLIT_NAMES[split]}.parquet"


def _write_gold(gold: GoldData, draft: Callable[[str, str], Path]) -> int:
    """Returns how many rows there were. `datasets` has no maps, so those become lists."""
    maps = {name: _AS_LISTS[kind] for name, kind in gold.fields.items() if kind in _AS_LISTS}
    fields = {**gold.fields, **{name: kind for name, (kind, _) in maps.items()}}
    writers: dict[tuple[str, str], Callable[[Row], None]] = {}
    count = 0
    with ExitStack() as files:
        for row in gold.rows:
            for name, (_, keys) in maps.items():
                row[name] = [dict(zip(keys, pair, strict=True)) for pair in row[name].items()]
            if (place := (row["task"], row.get("split", "train"))) not in writers:
                if not _can_name_a_part(task := row["task"]):
                    raise InputError(f"A data set cannot have a task “{task}”. Export Parquet.")
                writers[place] = files.enter_context(parquet_writer(draft(*place), fields))
            writers[place](row)
            count += 1
    return count


def _write_documents(path: Path, documents: Iterable[Document]) -> None:
    import pyarrow as pa  # slow to import
    import pyarrow.parquet as pq

    mentions = pa.list_(pa.list_(pa.int32()))
    types = {
        "doc_key": pa.string(),
        "text": pa.string(),
        "sentences": pa.list_(pa.list_(pa.string())),
        "clusters": pa.list_(mentions),
        "non_referential": mentions,
    }
    rows = [d.as_dict() | {"text": d.text, "non_referential": d.non_referential} for d in documents]
    with path.open("wb") as file:
        pq.write_table(pa.Table.from_pylist(rows, pa.schema(types)), file)


def _header(title: str, parts: _Parts, rows: int, *, simulated: bool) -> str:
    """The card's YAML. Its default config is all the tasks together."""
    from huggingface_hub.repocard_data import DatasetCardData  # slow to import

    def data_files(members: Sequence[str]) -> list[dict[str, object]]:
        return [
            {"split": known_as, "path": files}
            for split, known_as in _SPLIT_NAMES.items()
            if (files := [_data_file(part, split) for part in members if split in parts[part]])
        ]

    configs = {_DEFAULT: [part for part in parts if part != _CHAINS] or [_CHAINS]}
    configs |= {part: [part] for part in parts if len(parts) > 1}
    topics = ["pronouns", "coreference-resolution"] if _CHAINS in parts else ["pronouns"]
    return DatasetCardData(
        pretty_name=title,
        language=["en"],
        task_categories=["token-classification"],
        size_categories=[_SIZES[min(max(len(str(rows)) - 3, 0), len(_SIZES) - 1)]],
        annotations_creators=["machine-generated"] if simulated else None,
        tags=[*topics, "pronoun-studio"],
        configs=[{"config_name": name, "data_files": data_files(m)} for name, m in configs.items()],
    ).to_yaml(original_order=["pretty_name", "language", "task_categories", "size_categories"])


def _usage(folder_name: str, parts: _Parts, documents: int) -> list[str]:
    name = json.dumps(folder_name, ensure_ascii=False)
    calls = [f"load_dataset({name})"]
    calls += [f'load_dataset({name}, "{part}")' for part in parts if len(parts) > 1]
    code = "\n".join(["```python", "from datasets import load_dataset\n", *calls, "```"])
    blocks = ["## Loading", code]
    if documents:
        blocks.append(
            f"The chains are those of {counted(documents, 'document')}. A mention in "
            "`clusters` is `[first, last]`, counting the words of `sentences` through the "
            "document. Documents that came from another corpus keep that corpus’s licence."
        )
    return blocks
