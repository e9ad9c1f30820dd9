"""The manual keeps up with the product."""

import importlib
import pkgutil
import re
import subprocess
import sys
from urllib.parse import unquote

import pytest
import typer

from helpers import ROOT
from pronoun_studio import actions
from pronoun_studio.cli.app import build_app

MANUAL = sorted((ROOT / "docs").glob("*.md"))
README = ROOT / "README.md"
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return FENCED.sub("", read(page))


def command_names(group):
    """A subcommand comes with its group's name in front."""
    for name, command in getattr(group, "commands", {}).items():
        yield name
        yield from (f"{name} {inner}" for inner in command_names(command))


def links(page):
    """The (file, heading) of each relative link and image."""
    for target in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if not re.match(r"[a-z]+:", target):
            path, _, heading = unquote(target).partition("#")
            yield (page.parent / path).resolve() if path else page, heading


def anchors(page):
    """Headings as GitHub spells them in links."""
    headings = re.findall(r"^#+ (.+)", re.sub(r"\]\([^)]*\)", "", prose(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_command_is_in_the_manual():
    manual = "\n".join(map(read, MANUAL))
    names = list(command_names(typer.main.get_command(build_app())))
    assert "mine" in names
    missing = [
        name
        for name in names
        if not re.search(rf"(?:(?<!\S)`|pronoun-studio ){re.escape(name)}(?![\w-])", manual)
    ]
    assert not missing


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)
def test_links_and_images_resolve(page):
    broken = [
        f"{path.name}#{heading}"
        for path, heading in links(page)
        if not path.exists() or (heading and heading not in anchors(path))
    ]
    assert not broken


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)
def test_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`(\w+/[\w/]*(?:\.py|/))`", prose(page))
    roots = (ROOT, ROOT / "src" / "pronoun_studio")
    assert not [path for path in named if not any((root / path).exists() for root in roots)]


def test_the_readme_leads_to_every_page():
    assert not {page.resolve() for page in MANUAL} - {path for path, _ in links(README)}


def test_the_python_example_prints_what_its_page_says(tmp_path):
    blocks = FENCED.findall(read(ROOT / "docs" / "python.md"))
    code, printed = (
        next(text for language, text in blocks if language == wanted)
        for wanted in ("python", "text")
    )
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout == printed


def test_the_python_page_lists_only_what_the_api_has():
    table = re.findall(r"^\|.*", prose(ROOT / "docs" / "python.md"), re.MULTILINE)
    listed = set(re.findall(r"`(\w+)`", "".join(table)))
    assert listed
    assert listed <= set(actions.__all__)


def test_every_name_of_the_api_is_its_modules_own():
    """Once imported, a module of `actions` would hide a function of the same name."""
    assert not {module.name for module in pkgutil.iter_modules(actions.__path__)} & {*dir(actions)}
    for name, module in actions.MODULES.items():
        assert getattr(actions, name) is getattr(importlib.import_module(module), name)
