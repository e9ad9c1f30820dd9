"""Rules for the source as a whole."""

import ast
import graphlib
import subprocess
import sys

import grimp

from helpers import ROOT, mine_posts

LAUNCH = """
import sys
from PySide6.QtWidgets import QApplication, QMainWindow
from pronoun_studio.__main__ import main

def stop_at_once(application):
    (window,) = (top for top in application.topLevelWidgets() if isinstance(top, QMainWindow))
    print(window.studio.page_name, *sys.modules)
    window.close()
    return 0

QApplication.exec = stop_at_once
main()
"""


COMMANDS = """
import contextlib, importlib, sys
from pronoun_studio.cli.main import run

for arguments in sys.argv[1:]:
    with contextlib.suppress(SystemExit):
        run(arguments.split(), None)
for name in ("actions.exchange.frames", "actions.bias", "actions.fidelity", "actions.experiments"):
    importlib.import_module(f"pronoun_studio.{name}")
print(*sys.modules)
"""


def undocumented(body):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
            decorators = {ast.unparse(mark).split(".")[-1] for mark in node.decorator_list}
            if not (ast.get_docstring(node) or decorators & {"overload", "setter"}):
                yield node.name
            if isinstance(node, ast.ClassDef):
                yield from undocumented(node.body)


def test_every_public_function_and_class_has_a_docstring():
    paths = list((ROOT / "src").rglob("*.py"))
    assert paths
    assert not [
        f"{path.relative_to(ROOT)}: {name}"
        for path in paths
        for name in undocumented(ast.parse(path.read_bytes()).body)
    ]


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("pronoun_studio", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert set(graphlib.TopologicalSorter(imports).static_order()) == graph.modules


def test_the_launch_imports_no_slow_library(project):
    mine_posts(project, "bunself")
    command = [sys.executable, "-c", LAUNCH, project.path, "--annotator", "A"]
    page, *modules = subprocess.check_output(command, text=True, timeout=120).split()
    assert page == "Label"
    slow = {"torch", "spacy", "numpy", "matplotlib", "typer", "qtawesome", "hyperscan", "pyarrow"}
    slow |= {"pandas", "sqlite_utils"}
    assert not {*slow, "regex", "pronoun_studio.domain.masking"} & set(modules)


def test_only_frames_and_the_sqlite_export_load_their_libraries(project, tmp_path):
    mine_posts(project, "bunself")
    commands = ["export --help", "agreement study.pronouns", "export study.pronouns gold.csv"]
    command = [sys.executable, "-c", COMMANDS, *commands]
    printed = subprocess.check_output(command, text=True, timeout=120, cwd=tmp_path)
    assert (tmp_path / "gold.csv").exists() and "SQLite database" in printed
    assert not {"pandas", "sqlite_utils"} & set(printed.split())
