"""The layout of a Hugging Face data set: Parquet files, and a card whose header lists them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.records import TASKS
from pronoun_studio.runtime.errors import OutputError

CARD = "README.md"
CHAINS = "chains"
SPLIT_NAMES = {"train": "train", "dev": "validation", "test": "test"}

_TAG = "pronoun-studio"
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M")


def data_file(part: str, split: str) -> str:
    return f"data/{part}/{SPLIT_NAMES[split]}.parquet"


def check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file. A Hugging Face data set is a folder.")
    if not folder.absolute().parent.is_dir():
        raise OutputError(f"The folder {folder.parent} does not exist. Create it first.")


def files_of(folder: Path) -> list[Path]:
    """Those that an export may have written there. It leaves all others alone."""
    names = (data_file(part, split) for part in (*TASKS, CHAINS) for split in SPLIT_NAMES)
    return [folder / name for name in (CARD, *names)]


def header(title: str, parts: Mapping[str, Sequence[str]], rows: int, *, simulated: bool) -> str:
    """`parts` gives the splits of each task, and of the chains. The tasks are the default."""
    tasks = [part for part in parts if part != CHAINS]
    configs = {"default": tasks or [CHAINS]}
    configs |= {part: [part] for part in parts if len(parts) > 1}
    lines = [
        f"pretty_name: {json.dumps(title, ensure_ascii=False)}",
        *_list("language", ["en"]),
        *_list("task_categories", ["token-classification"]),
        *_list("size_categories", [_SIZES[min(max(len(str(rows)) - 3, 0), len(_SIZES) - 1)]]),
        *_list("annotations_creators", ["machine-generated"] if simulated else []),
        *_list("tags", ["pronouns", *["coreference-resolution"] * (CHAINS in parts), _TAG]),
        "configs:",
    ]
    for name, members in configs.items():
        lines += [f"- config_name: {name}", "  data_files:"]
        for split, known_as in SPLIT_NAMES.items():
            if files := [data_file(part, split) for part in members if split in parts[part]]:
                lines += [f"  - split: {known_as}", f"    path: {json.dumps(files)}"]
    return "\n".join(["---", *lines, "---"])


def write_documents(path: Path, documents: Iterable[Document]) -> None:
    import pyarrow as pa  # slow to import
    import pyarrow.parquet as pq

    mentions = pa.list_(pa.list_(pa.int32()))
    schema = pa.schema(
        {
            "doc_key": pa.string(),
            "text": pa.string(),
            "sentences": pa.list_(pa.list_(pa.string())),
            "clusters": pa.list_(mentions),
            "non_referential": mentions,
        }
    )
    rows = [d.as_dict() | {"text": d.text, "non_referential": d.non_referential} for d in documents]
    with path.open("wb") as file:
        pq.write_table(pa.Table.from_pylist(rows, schema), file)


def _list(name: str, values: Sequence[str]) -> list[str]:
    return [f"{name}:", *(f"- {value}" for value in values)] if values else []
