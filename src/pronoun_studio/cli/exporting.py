"""Commands that bring data into a project and take it out."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from pronoun_studio import actions
from pronoun_studio.cli.common import (
    EXIT_CUT_OFF,
    AnyTask,
    AsJson,
    Encoding,
    Force,
    ProjectPath,
    print_outcome,
    warn,
)
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.formats.registry import readable, writable

commands = typer.Typer()

Mask = Annotated[bool, typer.Option(help="Mask user names and e-mail addresses.")]
Deleted = Annotated[
    bool, typer.Option("--include-deleted", help="Also posts that an input shows as deleted.")
]
Pseudonyms = Annotated[
    bool, typer.Option("--pseudonyms", help="Rename annotators, and print the key.")
]


class _ExportCommand(TyperCommand):
    """Asks for the formats only when help is shown, so that other commands load no plug-ins."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        """List the formats that can be written."""
        with formatter.section("Formats"):
            formatter.write_dl(
                (form.name, f"{form.title} ({form.suffix or 'a folder'}). {form.description}")
                for form in writable()
            )


class _ImportCommand(TyperCommand):
    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        """List the formats that can be read."""
        with formatter.section("Formats"):
            formatter.write_dl((form.name, form.title) for form in readable("chains", "labels"))


@commands.command(cls=_ExportCommand)
def export(
    project: ProjectPath,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The file or folder to write.")],
    file_format: Annotated[
        str | None,
        typer.Option("--format", metavar="NAME", help="See below. Default: by the extension."),
    ] = None,
    task: AnyTask = None,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Their labels or chains, not the gold.")
    ] = None,
    annotator_labels: Annotated[
        bool, typer.Option("--annotator-labels", help="Add each annotator's label.")
    ] = False,
    blank: Annotated[
        bool, typer.Option("--blank", help="Every match and no labels, to label elsewhere.")
    ] = False,
    ids_only: Annotated[bool, typer.Option("--ids-only", help="No post text.")] = False,
    context: Annotated[
        str | None,
        typer.Option(
            metavar="sentence|N", help="Only a match's sentence, or N words on each side."
        ),
    ] = None,
    round_name: Annotated[
        str | None, typer.Option("--round", metavar="NAME", help="Only what was labelled in it.")
    ] = None,
    provenance: Annotated[
        bool, typer.Option("--provenance", help="Add round, suggested and the shares of the votes.")
    ] = False,
    pseudonyms: Pseudonyms = False,
    splits: Annotated[
        str, typer.Option(metavar="80,10,10", help="Add a split column. Chains get a file each.")
    ] = "",
    seed: Annotated[int, typer.Option(help="Seeds the splits.")] = 1,
    mask: Mask = True,
    include_deleted: Deleted = False,
    card: Annotated[
        bool, typer.Option(help="Write OUT.card.md beside gold data or chains.")
    ] = True,
    people: Annotated[
        bool, typer.Option("--people", help="Write OUT.people.json too, less what is private.")
    ] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write gold data with its card, labels for another tool, chains, or an HTML report."""
    try:
        sizes = tuple(map(float, splits.replace("/", ",").split(","))) if splits else ()
    except ValueError:
        raise typer.BadParameter("give sizes such as 80,10,10", param_hint="--splits") from None
    words: Any = int(context) if context and context.isdecimal() and len(context) < 10 else context
    options = actions.ExportOptions(
        file_format,
        task,
        annotator_labels,
        sizes,
        seed,
        mask,
        card,
        people,
        annotator=annotator,
        blank=blank,
        ids_only=ids_only,
        include_deleted=include_deleted,
        context=words,
        pseudonyms=pseudonyms,
        provenance=provenance,
        round=round_name,
    )
    with actions.open_project(project) as opened:
        print_outcome(actions.export(opened, out, options, force=force), as_json)


@commands.command()
def report(
    project: ProjectPath,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The HTML file to write.")],
    task: AnyTask = None,
    pseudonyms: Pseudonyms = False,
    include_deleted: Deleted = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write one HTML page of counts, plots and agreement."""
    options = actions.ExportOptions(
        "report", task, include_deleted=include_deleted, pseudonyms=pseudonyms
    )
    with actions.open_project(project) as opened:
        print_outcome(actions.export(opened, out, options, force=force), as_json)


@commands.command("import", cls=_ImportCommand)
def import_(
    project: ProjectPath,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Chains or labels, or folders of them.")
    ],
    file_format: Annotated[
        str | None, typer.Option("--format", metavar="NAME", help="See below. Default: recognised.")
    ] = None,
    encoding: Encoding = None,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose work it is. Unnamed work is gold.")
    ] = None,
    task: Annotated[str | None, typer.Option("--task", help="Of matches that are new.")] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="OLD=NEW", help="Rename a label. OLD= leaves it out."),
    ] = None,
    annotators: Annotated[
        list[str] | None,
        typer.Option("--map-annotator", metavar="OLD=NEW", help="Rename an annotator."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite labels and documents that differ.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring in chains or labels; the format is recognised. Creates PROJECT if it is absent."""
    maps = _pairs(labels, "--map"), _pairs(annotators, "--map-annotator")
    options = actions.ImportOptions(annotator, task, replace, *maps, file_format, encoding)
    print_outcome(actions.import_files(project, files, options, dry_run=dry_run), as_json)
    if dry_run:
        warn("A dry run: nothing was saved.")


def _pairs(given: list[str] | None, flag: str) -> dict[str, str]:
    if any("=" not in pair for pair in given or ()):
        raise typer.BadParameter("give OLD=NEW", param_hint=flag)
    return {old: new for old, _, new in (pair.rpartition("=") for pair in given or ())}


@commands.command()
def rehydrate(
    ids: Annotated[Path, typer.Argument(metavar="IDS", help="An ids-only export.")],
    dumps: Annotated[list[Path], typer.Argument(metavar="DUMP...", help="Files or folders.")],
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help=".jsonl, .csv or .parquet. For chains, any of their formats."
        ),
    ],
    text_column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="As given to `mine`.")
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="As given to `mine`.")
    ] = None,
    encoding: Encoding = None,
    project: Annotated[
        Path | None, typer.Option("--project", metavar="PROJECT", help="Honour its removed posts.")
    ] = None,
    mask: Mask = True,
    include_deleted: Deleted = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Fill the text back into an ids-only export, from dumps. Each text is checked by its hash."""
    with ExitStack() as stack:
        result = actions.rehydrate(
            ids,
            dumps,
            out,
            columns=actions.Columns(tuple(text_column or ()), id_column, encoding=encoding),
            mask_names=mask,
            include_deleted=include_deleted,
            project=stack.enter_context(actions.open_project(project)) if project else None,
            force=force,
            on_progress=stack.enter_context(progress_bar()),
        )
    print_outcome(result, as_json)
    if result.cut_off:
        raise typer.Exit(EXIT_CUT_OFF)
