"""Child processes, for work that is long, or whose library is heavy or may crash."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from pronoun_studio.runtime.errors import StudioError
from pronoun_studio.runtime.installation import ensure_streams
from pronoun_studio.runtime.progress import Cancelled, never, stop_if

T = TypeVar("T")
_POLL_SECONDS = 0.05


class DiedError(StudioError):
    """The process ended without an answer."""


class Child:
    """A spawned process with a pipe of its own, so that it can be killed at any moment."""

    def __init__(self, serve: Callable[..., None], *arguments: object) -> None:
        """It calls `serve` with the pipe's other end, and then the arguments."""
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_live, args=(serve, theirs, *arguments), daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        """Kill the process and close its pipe."""
        self.process.kill()
        self.process.join()
        self.pipe.close()


def run_apart(work: Callable[[], T], library: str, cancelled: Cancelled = never) -> T:
    """Call `work` in a child process and return its result. Both must pickle.

    `library` names what ran, for the message if the child dies.
    """
    child = Child(_answer)
    try:
        child.pipe.send(work)
        while not child.pipe.poll(_POLL_SECONDS):
            stop_if(cancelled)
        reply = child.pipe.recv()
    except (EOFError, OSError) as error:
        raise DiedError(
            f"The process that ran {library} died, perhaps for lack of memory. Nothing was changed."
        ) from error
    finally:
        child.stop()
    if isinstance(reply, Exception):
        raise reply
    return cast(T, reply)


def reply_of(work: Callable[[], T]) -> T | Exception:
    """The result of `work`, or its error. An unforeseen one may not pickle, so it becomes text."""
    try:
        return work()
    except StudioError as error:
        return error
    except Exception:
        return RuntimeError(traceback.format_exc())


def _live(serve: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    ensure_streams()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent is gone
        serve(*arguments)


def _end_with_parent() -> None:
    """If that is killed, the pipe tells only when it is next used, perhaps minutes later."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _answer(pipe: Connection) -> None:
    pipe.send(reply_of(pipe.recv()))
