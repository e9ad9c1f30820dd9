"""The table of file formats. Other packages add rows in the group `pronoun_studio.formats`."""

from functools import partial
from pathlib import Path

from pronoun_studio.formats import huggingface, report, rows, sqlite_export
from pronoun_studio.formats.chains import conll, conllu, docbin, jsonl, webanno
from pronoun_studio.formats.fields import fold
from pronoun_studio.formats.input_file import JSON_SUFFIXES
from pronoun_studio.formats.interface import (
    CONFIG,
    Family,
    Format,
    beside,
    line_reader,
    line_writer,
)
from pronoun_studio.formats.labels import doccano, label_studio, prodigy, tables
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.registry import Registry

_LONG = "A row for each annotator’s label of each item, disputes included."
_WIDE = "A row for each item and a column for each annotator, disputes included."
_CARD, _EVERYONE = ("card",), ("annotator_labels",)

# The first format that writes an extension is the one that the extension stands for.
FORMATS = Registry("format", (
    Format(
        "jsonl", "gold", "JSON Lines", (".jsonl", ".ndjson"), "A line for each gold item.",
        rows.export_jsonl, takes=_CARD,
    ),
    Format(
        "csv", "gold", "CSV", (".csv",), "A row for each gold item, safe to open in Excel.",
        rows.export_csv, takes=_CARD,
    ),
    Format(
        "parquet", "gold", "Parquet", (".parquet",), "A typed row for each gold item.",
        rows.export_parquet, takes=_CARD,
    ),
    Format(
        "sqlite", "gold", "SQLite database", (".sqlite", ".db", ".sqlite3"),
        "Gold, everyone’s labels with disputes, and their posts, to search in Datasette.",
        sqlite_export.export, takes=_CARD, implies=_EVERYONE, other_files=sqlite_export.files_of,
    ),
    Format(
        "huggingface", "gold", "Hugging Face data set", (),
        "A folder with its card, for datasets.load_dataset or the Hub.",
        huggingface.export, aliases=("hf",), other_files=huggingface.files_of,
    ),
    Format(
        "ids", "gold", "Ids only, for sharing", (".ids.jsonl",),
        "Gold items with no post text. Whoever has the dump can fill it back in.",
        rows.export_jsonl, takes=_CARD, implies=("ids_only",), aliases=("ids-only",),
    ),
    Format(
        "label-studio", "labels", "Label Studio", (".json",),
        "A task for each post, and beside it the labelling config to paste in.",
        label_studio.export, label_studio.read, label_studio.recognise, takes=_EVERYONE,
        other_files=lambda path, tasks: [beside(path, CONFIG)],
    ),
    Format(
        "doccano", "labels", "doccano", (".jsonl",), "For a sequence labelling project.",
        line_writer(doccano.write), doccano.read, doccano.recognise,
    ),
    Format(
        "prodigy", "labels", "Prodigy", (".jsonl",), "For db-in or spans.manual.",
        line_writer(prodigy.write), prodigy.read, prodigy.recognise, takes=_EVERYONE,
    ),
    Format(
        "long", "labels", "Long table, CSV", (".csv",), _LONG,
        tables.export, implies=_EVERYONE, aliases=("long-csv",), is_table=True,
    ),
    Format(
        "wide", "labels", "Wide table, CSV", (".csv",), _WIDE,
        partial(tables.export, wide=True),
        implies=_EVERYONE, aliases=("wide-csv",), is_table=True,
    ),
    Format(
        "long-xlsx", "labels", "Long table, Excel", (".xlsx",), _LONG,
        partial(tables.export, excel=True),
        implies=_EVERYONE, aliases=("long",), is_table=True,
    ),
    Format(
        "wide-xlsx", "labels", "Wide table, Excel", (".xlsx",), _WIDE,
        partial(tables.export, wide=True, excel=True),
        implies=_EVERYONE, aliases=("wide",), is_table=True,
    ),
    # One reader takes the gold formats, the four tables above, and tables that people make.
    Format(
        "table", "labels", "long and wide tables",
        (".csv", ".tsv", ".xlsx", ".parquet", *JSON_SUFFIXES),
        read=tables.read, recognise=tables.recognise, is_table=True,
    ),
    Format(
        "conll", "chains", "CoNLL-2012", (".conll",), "What the official scorer reads.",
        line_writer(conll.write), line_reader(conll.parse), conll.recognise,
        aliases=("conll-2012", "semeval", "semeval-2010"),
    ),
    Format(
        "corefud", "chains", "CorefUD CoNLL-U", conllu.SUFFIXES, "What Udapi reads.",
        line_writer(conllu.write), line_reader(conllu.parse), conllu.recognise,
    ),
    Format(
        "e2e", "chains", "e2e JSON Lines", jsonl.SUFFIXES, "Sentences and clusters.",
        line_writer(jsonl.write), jsonl.read, jsonl.recognise, aliases=("fastcoref",),
    ),
    Format(
        "docbin", "chains", "spaCy DocBin", (docbin.SUFFIX,), "A span group for each chain.",
        docbin.export, docbin.read, docbin.recognise, libraries=docbin.LIBRARIES,
    ),
    Format(
        "webanno", "chains", "WebAnno TSV 3", (),
        read=line_reader(webanno.parse), recognise=webanno.recognise,
        aliases=("inception", "webanno-tsv"),
    ),
    Format(
        "report", "report", "HTML report", (".html", ".htm"),
        "Counts, plots and agreement in one file, with no post text.", report.export,
    ),
))  # fmt: skip


def writable(family: Family | None = None) -> list[Format]:
    """The formats that can be exported: all of them, or those that hold `family`."""
    return [form for form in FORMATS if form.write and family in (None, form.holds)]


def readable(*families: Family) -> list[Format]:
    """The formats that can be imported, family by family."""
    return [form for family in families for form in FORMATS if form.read and form.holds == family]


def describe_readable() -> str:
    """Two sentences that list what can be imported, for help and for errors."""
    chains, labels = ([form.title for form in readable(f)] for f in ("chains", "labels"))
    return f"Chains: {', '.join(chains)}. Labels: {', '.join(labels)}."


def choose_reader(name: str) -> Format:
    """The format to import, by its name or any that `export` takes for it."""
    for form in FORMATS:
        is_named = fold(name) in map(fold, (form.name, *form.aliases, *form.suffixes[:1]))
        if is_named and (form.read or form.is_table or form.holds == "gold"):
            return form if form.read else FORMATS["table"]
    names = ", ".join(form.name for form in readable("chains", "labels"))
    raise InputError(f"“{name[:40]}” is not a format that is read. Use one of: {names}.")


def named_by(path: Path) -> Format | None:
    """The format that a file's extension stands for in an export. The longest extension wins."""
    forms = {suffix: form for form in reversed(writable()) for suffix in form.suffixes}
    return forms.get(max(filter(path.name.lower().endswith, forms), key=len, default=""))


def choose_format(path: Path, name: str | None) -> Format:
    """The format to export in. `name` is a format's name, alias or extension; else `path` tells."""
    chosen = [named_by(path)]
    if name:
        chosen = [f for f in writable() if fold(name) in map(fold, (f.name, *f.aliases))]
        # "long" is also an alias of the workbook, which the file's extension then picks.
        chosen.sort(key=lambda form: form is None or path.suffix.lower() not in form.suffixes)
        chosen += [form for form in writable() if fold(name) in map(fold, form.suffixes)]
    if not (form := next(iter(chosen), None)):
        problem = f"“{name}” is not a format" if name else f"{path.name} does not name a format"
        raise InputError(f"{problem}. Use one of: {', '.join(f.name for f in writable())}.")
    return form
