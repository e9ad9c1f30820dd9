"""Runs a command in the test's own process, where torch, spaCy and SciPy are loaded already.

A child process spends up to five seconds on importing them. Use `helpers.run` where the process
matters: its environment, its signals, or what it imports.
"""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from pronoun_studio.cli import main


def run_here(*arguments, code=0, input=""):
    """As `helpers.run`."""
    stdin, stdout, stderr = (
        io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", write_through=True, newline="")
        for text in (input, "", "")
    )
    with (
        patch("sys.stdin", stdin),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        pytest.raises(SystemExit) as end,
    ):
        main.run(list(map(str, arguments)), None)
    printed, warned = (stream.buffer.getvalue().decode() for stream in (stdout, stderr))
    assert end.value.code == code, warned
    assert "went wrong inside" not in warned
    return SimpleNamespace(stdout=printed, stderr=warned)


def json_here(*arguments, **options):
    return json.loads(run_here(*arguments, "--json", **options).stdout)
