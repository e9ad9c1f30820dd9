"""The formats that `export` writes, and which options each one takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pronoun_studio.formats.fields import fold
from pronoun_studio.runtime.errors import InputError

Family = Literal["gold", "labels", "chains", "report"]


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    family: Family
    title: str
    suffix: str
    """Empty for a folder."""
    takes: tuple[str, ...]
    """Names of export options."""
    description: str


_SET = ("task", "annotator_labels", "splits", "mask_names", "ids_only")
_GOLD = (*_SET, "card")
_LABELS = ("task", "annotator", "blank", "mask_names")
_TOOL = (*_LABELS, "annotator_labels")
_CHAINS = ("annotator", "mask_names")
_LONG = "A row for each annotator’s label of each item, disputes included."
_WIDE = "A row for each item and a column for each annotator, disputes included."

# The first format with an extension is the one that the extension stands for.
_ALL = (
    Format("jsonl", "gold", "JSON Lines", ".jsonl", _GOLD, "A line for each gold item."),
    Format("csv", "gold", "CSV", ".csv", _GOLD, "A row for each gold item, safe to open in Excel."),
    Format("parquet", "gold", "Parquet", ".parquet", _GOLD, "A typed row for each gold item."),
    Format(
        "huggingface", "gold", "Hugging Face data set", "", _SET,
        "A folder with its card, for datasets.load_dataset or the Hub.",
    ),
    Format(
        "ids", "gold", "Ids only, for sharing", ".ids.jsonl", _GOLD,
        "Gold items with no post text. Whoever has the dump can fill it back in.",
    ),
    Format(
        "label-studio", "labels", "Label Studio", ".json", _TOOL,
        "A task for each post, and beside it the labelling config to paste in.",
    ),
    Format("doccano", "labels", "doccano", ".jsonl", _LABELS, "For a sequence labelling project."),
    Format("prodigy", "labels", "Prodigy", ".jsonl", _TOOL, "For db-in or spans.manual."),
    Format("long", "labels", "Long table, CSV", ".csv", _LABELS, _LONG),
    Format("wide", "labels", "Wide table, CSV", ".csv", _LABELS, _WIDE),
    Format("long-xlsx", "labels", "Long table, Excel", ".xlsx", _LABELS, _LONG),
    Format("wide-xlsx", "labels", "Wide table, Excel", ".xlsx", _LABELS, _WIDE),
    Format("conll", "chains", "CoNLL-2012", ".conll", _CHAINS, "What the official scorer reads."),
    Format("corefud", "chains", "CorefUD CoNLL-U", ".conllu", _CHAINS, "What Udapi reads."),
    Format("e2e", "chains", "e2e JSON Lines", ".jsonlines", _CHAINS, "Sentences and clusters."),
    Format("docbin", "chains", "spaCy DocBin", ".spacy", _CHAINS, "A span group for each chain."),
    Format(
        "report", "report", "HTML report", ".html", ("task",),
        "Counts, plots and agreement in one file, with no post text.",
    ),
)  # fmt: skip
FORMATS = {one.name: one for one in _ALL}
FAMILIES: dict[Family, str] = {
    "gold": "Gold data",
    "labels": "Labels, for another tool",
    "chains": "Coreference chains",
    "report": "A report",
}

_BY_SUFFIX = {one.suffix: one.name for one in reversed(_ALL) if one.suffix}
_BY_SUFFIX |= {".ndjson": "jsonl", ".corefud": "corefud", ".htm": "report"}
_BY_NAME = {fold(name): found for name, found in (_BY_SUFFIX | {n: n for n in FORMATS}).items()}
_BY_NAME |= {"hf": "huggingface", "idsonly": "ids", "conll2012": "conll"}
_BY_NAME |= {"longcsv": "long", "widecsv": "wide"}


def named_by(path: Path) -> Format | None:
    name = path.name.lower()
    suffix = max((suffix for suffix in _BY_SUFFIX if name.endswith(suffix)), key=len, default="")
    return FORMATS[_BY_SUFFIX[suffix]] if suffix else None


def choose_format(path: Path, name: str | None) -> Format:
    found = FORMATS.get(_BY_NAME.get(fold(name), "")) if name else named_by(path)
    if found is None:
        problem = f"“{name}” is not a format" if name else f"{path.name} does not name a format"
        raise InputError(f"{problem}. Use one of: {', '.join(FORMATS)}.")
    is_workbook = path.suffix.lower() == ".xlsx"
    return FORMATS.get(f"{found.name}-xlsx", found) if is_workbook else found
