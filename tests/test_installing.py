"""The wheel, installed away from the checkout, with the model libraries and without them."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from helpers import ROOT, json_lines, marked, write_documents, write_posts

PACKAGES = Path(sysconfig.get_path("purelib"))
MODEL_LIBRARIES = ("torch", "transformers", "spacy")
WINDOW = """
from pronoun_studio.gui.app import create_application
from pronoun_studio.gui.window import MainWindow
application, window = create_application(), MainWindow()
window.preferences.set("models/suggests", "no")
window.show()
window.open_demo()
while not window.studio.label.match:
    application.processEvents()
print(window.windowTitle())
window.close()
"""


def build(target, source, out):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", out]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    (built,) = out.iterdir()
    return built


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """A new environment with only the wheel, which is built from the source archive."""
    folder = tmp_path_factory.mktemp("install")
    shutil.unpack_archive(build("sdist", ROOT, folder / "sdist"), folder / "source")
    wheel = build("wheel", next((folder / "source").iterdir()), folder / "wheel")
    venv.create(folder / "a venv", symlinks=os.name != "nt")
    pip = [sys.executable, "-m", "pip", "--python", folder / "a venv", "install"]
    subprocess.run([*pip, "--quiet", "--no-deps", "--no-index", wheel], check=True)
    return folder / "a venv"


@pytest.fixture
def installed(prefix, tmp_path):
    """Gives a way to run the installed program, with the tests' libraries but those left out."""

    def with_libraries(*, without=()):
        libraries = tmp_path / "libraries"
        libraries.mkdir()
        for path in PACKAGES.iterdir():
            if re.split(r"[-.]", path.name)[0] not in (*without, "pronoun_studio"):
                (libraries / path.name).symlink_to(path)

        def run(*arguments, code=0, program="pronoun-studio"):
            result = subprocess.run(
                [prefix / ("Scripts" if os.name == "nt" else "bin") / program, *arguments],
                cwd=tmp_path,
                env=os.environ | {"PYTHONPATH": str(libraries)},
                capture_output=True,
                encoding="utf-8",
                timeout=300,
            )
            assert result.returncode == code, result.stderr
            assert "went wrong inside" not in result.stderr
            return result

        return run

    return with_libraries


def test_the_wheel_holds_every_file_and_runs_the_demo_and_the_models(
    installed, prefix, tmp_path, encoder_folder
):
    run = installed()
    where = run("-c", "import pronoun_studio; print(pronoun_studio.__file__)", program="python")
    package = Path(where.stdout.strip()).parent
    assert package.is_relative_to(prefix)

    def files(folder, under=""):
        found = (p for p in (folder / under).rglob("*") if p.is_file() and p.suffix != ".pyc")
        return {path.relative_to(folder) for path in found}

    wanted = files(ROOT, "resources") | files(ROOT, "packaging/launcher")
    assert files(package) == wanted | files(ROOT / "src" / "pronoun_studio")
    (notices,) = package.parent.glob("pronoun_studio-*.dist-info/licenses")
    assert {path.name for path in notices.iterdir()} == {"LICENSE", "NOTICE.md"}

    assert run("-c", WINDOW, program="python").stdout.strip() == "Demo"
    (tmp_path / "story.txt").write_text("Maria said xe was tired.")
    (story,) = json_lines(run("resolve", "story.txt", "--model", "delex", "--json").stdout)
    assert story["clusters"] == [[[0, 0], [2, 2]]]


def test_without_the_model_libraries_each_command_says_what_to_install(installed, tmp_path):
    run = installed(without=MODEL_LIBRARIES)
    run("demo", "--save", "demo.pronouns")
    (tmp_path / "story.txt").write_text("Maria said xe was tired. It rained.")
    (tmp_path / "chains.spacy").write_bytes(b"x")
    chains = (marked(key, "[1 Sam ] left . / [1 He ] ran .") for key in "ab")
    write_documents(tmp_path / "gold.jsonl", *chains)
    for command, needed in {
        "resolve story.txt": "torch transformers spacy",
        "suggest demo.pronouns": "torch transformers spacy",
        "train gold.jsonl --out heads": "torch transformers spacy",
        "fidelity score ___ --candidates he,xe --model gpt2": "torch transformers spacy",
        "chains add demo.pronouns story.txt": "spacy",
        "import demo.pronouns chains.spacy": "spacy",
        "export demo.pronouns out.spacy": "spacy",
    }.items():
        assert f"pip install {needed}`" in run(*command.split(), code=1).stderr, command

    checks = json.loads(run("doctor", "--json").stdout)["checks"]
    assert "pip install torch transformers spacy" in checks["model_libraries"]["remedy"]
    assert (checks["qt"]["ok"], checks["encoder"]["ok"]) == (True, None)


def test_libraries_that_crash_or_fail_to_load_are_named(installed, tmp_path):
    run = installed(without=("PySide6", "torch"))
    (tmp_path / "libraries" / "PySide6.py").write_text("import os; os._exit(1)")
    (tmp_path / "libraries" / "torch.py").write_text("raise OSError('no libtorch')")
    report = json.loads(run("doctor", "--json").stdout)
    qt, libraries = (report["checks"][key] for key in ("qt", "model_libraries"))
    assert not (report["ok"] or qt["ok"] or libraries["ok"])
    assert "--force-reinstall PySide6-Essentials" in qt["remedy"]
    assert "PyTorch does not load: no libtorch" in libraries["detail"]

    (tmp_path / "story.txt").write_text("Xe left.")
    assert "(no libtorch)" in run("tag", "story.txt", code=1).stderr
    (tmp_path / "libraries" / "PySide6.py").unlink()
    assert "doctor" in run("demo", code=1).stderr


def test_mining_finds_the_same_without_hyperscan(installed, tmp_path):
    run = installed(without=("hyperscan",))
    write_posts(tmp_path / "dump.jsonl", "Kit fed bunself.", "Fox fed 🦊self.")
    run("mine", "study.pronouns", "dump.jsonl")
    tokens = [one["token"] for one in json_lines(run("matches", "study.pronouns", "--json").stdout)]
    assert tokens == ["bunself", "🦊self"]


def test_every_import_is_a_declared_dependency():
    def plain(requirement):
        return re.sub(r"[._]", "-", re.match(r"[\w.-]+", requirement)[0].lower())

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = set(map(plain, project["dependencies"] + project["optional-dependencies"]["dask"]))
    imported = set()
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    zstd = {"compression", "backports"}  # one or the other, by Python's version
    imported -= {*sys.stdlib_module_names, *zstd, "pronoun_studio"}
    owners = packages_distributions()
    assert len(imported) > 20
    assert [name for name in imported if declared.isdisjoint(map(plain, owners[name]))] == []
