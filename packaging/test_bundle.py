"""The smoke test: unpacks the newest archive in dist/ somewhere else, and works with it."""

import json
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases" / "mining"
PROGRAM = {
    "win32": "pronoun-studio.exe",
    "darwin": "Pronoun Studio.app/Contents/MacOS/pronoun-studio",
}.get(sys.platform, "pronoun-studio")
DUMPS = [CASES / name for name in ("two-frames.zst", "title-body.jsonl.gz", "emoji-escaped.jsonl")]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    archive = max((ROOT / "dist").glob("pronoun-studio-*"), key=lambda path: path.stat().st_mtime)
    place = tmp_path_factory.mktemp("Mes applications é")
    shutil.unpack_archive(archive, place)
    yield place / "pronoun-studio"
    shutil.rmtree(place, ignore_errors=True)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    for name in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name.lower()))
    yield
    assert [log.read_text() for log in tmp_path.rglob("errors.log")] == []


@pytest.fixture
def run(folder):
    def run(*arguments, code=0):
        command = [folder / PROGRAM, *arguments]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
        assert result.returncode == code, result.stderr
        return result.stderr if code else result.stdout

    return run


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write_dump(path):
    """Large enough for Hyperscan, which a small file does without."""
    texts = ["Nothing to see. " * 40] * 2000 + ["Kit fed bunself.", "Fox warmed 🦊self."]
    posts = ({"id": f"p{number}", "body": text} for number, text in enumerate(texts))
    Path(path).write_text("".join(json.dumps(post) + "\n" for post in posts))


def test_it_mines_with_workers_labels_and_exports(run):
    write_dump("dump.jsonl")
    found = {}
    for workers in "12":
        run("mine", f"{workers}.pronouns", "dump.jsonl", *DUMPS, "--workers", workers)
        matches = lines(run("matches", f"{workers}.pronouns", "--json"))
        found[workers] = {match["token"]: match["id"] for match in matches}
    assert found["1"].keys() == found["2"].keys() > {"bunself", "🦊self"}

    for name in ("Ada", "Bo"):
        run("label", "2.pronouns", found["2"]["bunself"], "use", "--annotator", name)
    run("export", "2.pronouns", "gold.jsonl")
    (gold,) = lines(Path("gold.jsonl").read_text(encoding="utf-8"))
    assert (gold["token"], gold["label"]) == ("bunself", "use")


def test_the_libraries_that_load_on_first_use_are_there(run):
    run("demo", "--save", "demo.pronouns")
    for plot in ("a.png", "a.svg", "a.pdf"):
        run("agreement", "demo.pronouns", "--plot", plot)
    run("report", "demo.pronouns", "report.html")
    run("export", "demo.pronouns", "gold.parquet")
    run("import", "copy.pronouns", "gold.parquet")
    assert lines(run("matches", "copy.pronouns", "--json"))
    run("export", "demo.pronouns", "labels.xlsx", "--annotator", "You")
    run("export", "demo.pronouns", "gold.sqlite")
    run("task", "add", "own.pronouns", "own", "--labels", "a,b")
    run("mine", "own.pronouns", *DUMPS, "--task", "own", "--pattern", "the[my]")
    assert lines(run("frequencies", "demo.pronouns", "--plot", "rates.pdf", "--json"))
    run("it-index", "it.index", *DUMPS)
    table = "body,date\n猫self は私の代名詞です,4 March 2021\n"
    Path("posts.csv").write_text(table, encoding="cp932")
    assert "Shift-JIS" in run("mine", "dated.pronouns", "posts.csv")
    assert lines(run("matches", "dated.pronouns", "--json"))[0]["created_utc"]
    Path("ratings.csv").write_text("Ash,Bo\nx,x\ny,y\n", encoding="utf-8")
    assert json.loads(run("agreement", "ratings.csv", "--json"))["n"] == 2
    Path("key.jsonl").write_text('{"sentences": [["Kit", "xe"]], "clusters": [[[0, 0], [1, 1]]]}')
    assert json.loads(run("score", "key.jsonl", "key.jsonl", "--json"))["conll_f1"] == 1


def test_it_says_what_it_leaves_out(run):
    Path("story.txt").write_text("Xe left.")
    Path("chains.spacy").write_text("x")
    for command in (
        "resolve story.txt",
        "import a.pronouns chains.spacy",
        "mine a.pronouns story.txt --scheduler tcp://127.0.0.1:8786",
    ):
        assert "leaves out. Use the full version" in run(*command.split(), code=1)
    report = json.loads(run("doctor", "--json"))
    verdicts = [report["checks"][key]["ok"] for key in ("qt", "hyperscan", "model_libraries")]
    assert (report["bundle"], verdicts) == (True, [True, True, False])


def test_it_carries_its_licences_and_icons(folder):
    assert all((folder / name).is_file() for name in ("LICENSE", "NOTICE.md", "README.txt"))
    licences = (folder / "THIRD-PARTY-LICENCES.txt").read_text(encoding="utf-8").lower()
    for words in ("gnu lesser general public", "open font license", "hyperscan ", "pyarrow "):
        assert words in licences
    assert "<<var;" not in licences
    if any(folder.rglob("libicu*")):
        assert "unicode license" in licences
    icons = [Image.open(path) for path in (ROOT / "build").glob("work/*/icons/*")]
    assert {icon.format for icon in icons if icon.width >= 256} == {"PNG", "ICO", "ICNS"}


@pytest.fixture
def display(monkeypatch):
    assert shutil.which("Xvfb") and shutil.which("xdotool"), "apt-get install xvfb xdotool"
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        yield
        server.terminate()


def wait(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout


def focus(title):
    """There is no window manager, so do its job."""
    window = wait(lambda: xdotool("search", "--onlyvisible", "--name", f"^{title}")).split()[0]
    xdotool("windowfocus", "--sync", window)
    time.sleep(0.5)


@pytest.mark.skipif(sys.platform != "linux", reason="the keys are sent through X11")
def test_its_window_opens_from_the_launcher_mines_and_labels(run, display, tmp_path):
    write_dump("dump.jsonl")
    run("stop-list", "study.pronouns", "--add", "theirself")  # which makes an empty project
    entry = Path(json.loads(run("launcher", "--json"))["written"][0]).read_text(encoding="utf-8")
    command = entry.partition("Exec=")[2].splitlines()[0].replace("%f", "study.pronouns")

    def count(*command):
        return len(lines(run(*command, "study.pronouns", "--json")))

    def label_one():
        """A key does nothing until the page has its match, so it is pressed until none is left."""
        xdotool("key", "ctrl+2", "1")
        return count("queue", "--annotator", "Ada") == 0

    window = subprocess.Popen([*shlex.split(command), "--annotator", "Ada"])
    try:
        focus("Before you read on")
        xdotool("key", "Return")
        focus("study")
        xdotool("key", "ctrl+i")
        focus("Mine")
        xdotool("type", str(tmp_path / "dump.jsonl"))
        xdotool("key", "ctrl+Return")
        wait(lambda: count("matches") == 2)
        focus("study")
        wait(label_one)
        for page in "3456":
            xdotool("key", f"ctrl+{page}", "sleep", "1")
        xdotool("key", "ctrl+q")
        assert window.wait(60) == 0
    finally:
        window.kill()
    run("export", "study.pronouns", "gold.jsonl")
    gold = lines(Path("gold.jsonl").read_text(encoding="utf-8"))
    assert [(one["token"], one["label"]) for one in gold] == [("bunself", "use"), ("🦊self", "use")]
