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
    assert not {*slow, "regex", "pronoun_studio.domain.masking"} & set(modules)
