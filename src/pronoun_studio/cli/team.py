"""Commands for a team: packs, merging, rounds, backups, and removing a post."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.actions.team.changes import describe_counts
from pronoun_studio.cli.common import (
    AsJson,
    Force,
    OneTask,
    ProjectPath,
    is_interactive,
    print_json,
    print_table,
    print_utf8,
    warn,
)
from pronoun_studio.runtime.errors import CancelledError, InputError
from pronoun_studio.runtime.wording import counted, describe_bytes, one_line

commands = typer.Typer()

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, even at a terminal.")]
PurgeBackups = Annotated[
    bool, typer.Option("--purge-backups", help="Erase removed posts from the backups too.")
]
_CONFLICTS_SHOWN = 20


@commands.command()
def pack(
    project: ProjectPath,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A folder, or a .pronouns file for one pack.")
    ],
    annotator: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Repeatable. By default, everyone with a share."),
    ] = None,
    chains: Annotated[bool, typer.Option(help="Include the texts for chains.")] = True,
    as_json: AsJson = False,
) -> None:
    """Write each annotator a project of their own items, without anyone else's labels."""
    with actions.open_project(project) as opened:
        if out.suffix != actions.SUFFIX:
            packs = team.write_packs(opened, out, annotator, chains=chains)
        elif annotator and len(annotator) == 1:
            packs = [team.write_pack(opened, annotator[0], out, chains=chains)]
        else:
            raise typer.BadParameter("a file holds one pack: give one --annotator, or a folder")
    if as_json:
        print_json({"packs": [written.as_dict() for written in packs]})
    else:
        rows = ((p.annotator, p.matches, p.remaining, p.documents, p.path) for p in packs)
        print_table(("Annotator", "Matches", "To label", "Texts for chains", "File"), rows)


@commands.command()
def merge(
    project: ProjectPath,
    others: Annotated[
        list[Path], typer.Argument(metavar="OTHER...", help="Packs, projects or folders of them.")
    ],
    dry_run: DryRun = False,
    yes: Yes = False,
    same: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="This name is one person in all the files."),
    ] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=NEW", help="A new name for the second person of this name."),
    ] = None,
    keep_scheme: Annotated[
        bool, typer.Option("--keep-scheme", help="Read their labels in this project's scheme.")
    ] = False,
    purge_backups: PurgeBackups = False,
    as_json: AsJson = False,
) -> None:
    """Bring the work in packs or other projects into this one, after a backup."""
    if any("=" not in pair for pair in rename or ()):
        raise typer.BadParameter("write --rename NAME=NEW")
    namesakes: list[tuple[str, str | None]] = [pair.partition("=")[::2] for pair in rename or ()]
    namesakes += [(name, None) for name in same or ()]
    asks = _can_ask(yes, as_json) and not dry_run
    with actions.open_project(project) as opened:

        def run(dry: bool) -> team.MergeReport:
            try:
                return team.merge(
                    opened, others, namesakes=namesakes, keep_scheme=keep_scheme, dry_run=dry
                )
            except team.NameClashError as error:
                raise InputError(
                    f'{error} For one person, add --same "{error.name}". For two, give the one in '
                    f'{error.second} a new name: --rename "{error.name}=NEW".'
                ) from error
            except team.SchemeClashError as error:
                raise InputError(
                    f"{error} If the labels mean the same, add --keep-scheme to read them in "
                    f"the scheme of {project.name}."
                ) from error

        report = run(dry_run or asks)
        if not as_json:
            _print_merge(report)
        remedy = "go back to the backup and merge" if report.backup else "merge"
        for name in report.parted:
            warn(
                f"{report.doubt(name)} That is taken for one person. If it was two, "
                f'{remedy} with --rename "{name}=NEW".'
            )
        if asks and report.changed:
            _confirm("Merge?", default=True)
            report = run(False)
            print(one_line(report.summary))
        if report.backup and not as_json:
            print(f"The project as it was is in {report.backup}.")
        purge = {} if dry_run else _offer_purge(opened, report.to_purge, purge_backups, asks)
    if as_json:
        print_json(report.as_dict() | purge)


@commands.command()
def rounds(
    project: ProjectPath,
    start: Annotated[
        str | None, typer.Option(metavar="NAME", help="Labels go to this round from now on.")
    ] = None,
    name_first: Annotated[
        str | None, typer.Option(metavar="NAME", help="Name the labels from before any round.")
    ] = None,
    task: OneTask = None,
    aspect: Annotated[str, typer.Option(help="label, collapsed or an attribute.")] = "label",
    guidelines: Annotated[
        str | None, typer.Option(metavar="ROUND", help="Print that round's guidelines instead.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="PNG, SVG or PDF.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Start a round, or compare kappa between rounds."""
    changes = start is not None or name_first is not None
    with (
        actions.open_project(project) as opened,
        opened.transaction() if changes else opened.snapshot(),
    ):
        if name_first is not None:
            team.name_first_round(opened, name_first)
        if start is not None:
            team.start_round(opened, start)
        compared = team.compare_rounds(opened, task, aspect)
        text = None if guidelines is None else _guidelines_of(compared, guidelines)
        if plot:
            team.plot_rounds(compared, plot, actions.get_settings(opened).target_kappa, force=force)
    if text is not None:
        print_json({"guidelines": text}) if as_json else print_utf8(text)
    elif as_json:
        print_json({"rounds": [round_.as_dict() for round_ in compared]})
    elif compared:
        headers = [header.removeprefix(">") for header in team.Round.HEADERS]
        print_table(headers, (round_.row for round_ in compared))
    else:
        print("No round has been started. Start one with --start pilot.")


@commands.command()
def backups(
    project: ProjectPath,
    make: Annotated[bool, typer.Option("--make", help="Back up now.")] = False,
    purge: Annotated[bool, typer.Option("--purge", help="Erase removed posts from all.")] = False,
    as_json: AsJson = False,
) -> None:
    """List a project's backups, make one, or purge them of removed posts."""
    purged = {}
    # Listing needs no sound project: that is when backups are wanted.
    if make or purge or not team.list_backups(project):
        with actions.open_project(project) as opened:
            if make:
                team.back_up(opened)
            purged = _offer_purge(opened, (), purge, False)
    kept = team.list_backups(project)
    if as_json:
        print_json({"backups": [backup.as_dict() for backup in kept]} | purged)
    elif kept:
        rows = ((b.number, b.when, b.why, describe_bytes(b.size), b.path) for b in kept)
        print_table(("Number", "Made", "Why", "Size", "File"), rows)
    else:
        print("There is no backup yet. Make one with --make.")


@commands.command()
def restore(
    project: ProjectPath,
    backup: Annotated[
        str, typer.Argument(metavar="BACKUP", help="A number that `backups` lists, or a file.")
    ],
    force: Annotated[
        bool, typer.Option("--force", "--yes", "-y", help="Even if it is another project's.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Go back to a backup. The present state is backed up first."""
    source = int(backup) if backup.isdecimal() else Path(backup)
    restored = team.restore_backup(project, source, force=force)
    print_json(restored.as_dict()) if as_json else print(restored.summary)


@commands.command()
def remove_post(
    project: ProjectPath,
    post: Annotated[
        str, typer.Argument(metavar="ID", help="A post's id, a match's, or a Reddit id or link.")
    ],
    dry_run: DryRun = False,
    yes: Yes = False,
    purge_backups: PurgeBackups = False,
    even_if_absent: Annotated[
        bool, typer.Option("--even-if-absent", help="Keep out a Reddit id that is not here yet.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Erase a post at its author's request, and keep it from coming back."""
    asks = _can_ask(yes, as_json) and not dry_run
    with actions.open_project(project) as opened:
        if asks:
            preview = team.remove_post(opened, post, even_if_absent=even_if_absent, dry_run=True)
            texts = (gone.text or gone.title for gone in preview.posts or preview.context)
            print(*(f"  {one_line(text)[:90]}" for text in texts), sep="\n")
            _confirm(f"{preview.summary} There is no undo. Go on?", default=False)
        removal = team.remove_post(opened, post, even_if_absent=even_if_absent, dry_run=dry_run)
        if not as_json:
            print(removal.summary)
        for warning in removal.warnings:
            warn(warning)
        purge = {} if dry_run else _offer_purge(opened, removal.backups, purge_backups, asks)
    if as_json:
        print_json(removal.as_dict() | purge)


def _can_ask(yes: bool, as_json: bool) -> bool:
    return not (yes or as_json) and is_interactive()


def _confirm(question: str, *, default: bool) -> None:
    if not typer.confirm(question, default=default):
        raise CancelledError("Stopped. Nothing was changed.")


def _offer_purge(
    project: actions.Project, stale: Sequence[Path], purge: bool, asks: bool
) -> dict[str, object]:
    if not (purge or stale):
        return {}
    if not purge:
        problem = f"{counted(len(stale), 'backup')} may still hold the removed text."
        if not (asks and typer.confirm(f"{problem} Erase it there too?", default=True)):
            command = f"pronoun-studio backups {shlex.quote(str(project.path))} --purge"
            warn(f"{problem} Erase it there too: {command}")
            return {}
    done = team.purge_backups(project)
    warn(done.summary)
    return asdict(done)


def _print_merge(report: team.MergeReport) -> None:
    print(one_line(report.summary))
    lines = [f"{name}: {describe_counts(work)}." for name, work in report.by_annotator.items()]
    for line in (*lines, *report.notices, *report.warnings):
        print(f"  {one_line(line)}")
    if report.conflicts:
        print(report.conflicts_title)
    for conflict in report.conflicts[:_CONFLICTS_SHOWN]:
        print(f"  {one_line(str(conflict))} {conflict.match_id or ''}".rstrip())
    if len(report.conflicts) > _CONFLICTS_SHOWN:
        print(f"  And {len(report.conflicts) - _CONFLICTS_SHOWN:,} more, which --json lists.")


def _guidelines_of(compared: list[team.Round], name: str) -> str:
    for round_ in compared:
        if round_.title.casefold() == name.casefold() and round_.guidelines:
            return round_.guidelines[-1].text
    raise InputError(f"No labels of this task were given in a round “{name}”. `rounds` lists them.")
