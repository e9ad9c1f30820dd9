"""Commands about this copy of the program."""

from typing import Annotated

import typer

from pronoun_studio import __version__, actions
from pronoun_studio.actions.doctor import describe_installation, examine
from pronoun_studio.actions.launcher import install_launcher, remove_launcher
from pronoun_studio.cli.common import AsJson, print_json
from pronoun_studio.cli.modelling import EncoderFolder, Heads, OnDevice
from pronoun_studio.runtime.installation import is_bundle

commands = typer.Typer()


@commands.command()
def doctor(
    encoder: EncoderFolder = None,
    heads: Heads = None,
    device: OnDevice = "auto",
    as_json: AsJson = False,
) -> None:
    """Check Qt, the emoji font, the device and the models. It downloads nothing."""
    findings = examine(actions.ModelOptions(encoder=encoder, heads=heads, device=device))
    if as_json:
        checks = {f.key: {"ok": f.ok, "detail": f.detail, "remedy": f.remedy} for f in findings}
        ok = all(check["ok"] for check in checks.values())
        print_json({"version": __version__, "bundle": is_bundle(), "ok": ok, "checks": checks})
        return
    print(describe_installation(), end="\n\n")
    for finding in findings:
        print(finding, flush=True)


@commands.command()
def launcher(
    remove: Annotated[bool, typer.Option("--remove", help="Take it out again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add the program to your application menu, and open .pronouns files with it."""
    paths = remove_launcher() if remove else install_launcher()
    if as_json:
        print_json({"removed" if remove else "written": list(map(str, paths))})
        return
    done = "Removed" if remove else "Wrote"
    print("\n".join(f"{done} {path}" for path in paths) or "There was nothing to remove.")
