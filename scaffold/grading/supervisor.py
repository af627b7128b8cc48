"""A program with a clean environment that starts, watches and ends the workers.

It reads one order as JSON and writes a line of JSON as each submission is finished. A cell that
hangs or kills its process cannot be trusted to recover, so the submission runs again without it.
"""

import gc
import json
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

import psutil

from scaffold.grading.notebook import GradedNotebook
from scaffold.grading.worker import AnswerKey, Stops, load, work

MAX_MEMORY = 2_000_000_000
MAX_DISK = 200_000_000
MAX_RERUNS = 10
IMPORT_SECONDS = 300
POLL_SECONDS = 0.05


class Run:
    """One submission, through as many workers as it takes."""

    def __init__(self, number: int, path: str, key: AnswerKey, order: dict[str, Any]) -> None:
        self.number, self.path, self.key = number, path, key
        self.timeout, self.context = order["timeout"], multiprocessing.get_context(order["start"])
        self.stops = Stops({})
        self._start()

    def _start(self) -> None:
        self.scratch = tempfile.mkdtemp(dir=os.getcwd())
        self.connection, theirs = self.context.Pipe(duplex=False)
        arguments = (self.key, self.path, self.scratch, self.stops, theirs)
        self.process = self.context.Process(target=work, args=arguments, daemon=True)
        self.process.start()
        theirs.close()
        self.cell: int | None = None
        self.deadline = time.monotonic() + IMPORT_SECONDS
        self.memory_limit = float("inf")

    def poll(self) -> tuple[str, Any] | None:
        """The outcome, once there is one."""
        try:
            while self.connection.poll():
                event, value = json.loads(self.connection.recv_bytes())
                if event == "stop":
                    return self._again(value)
                if event != "cell":
                    self._end()
                    return event, value
                if self.cell is None:  # the libraries' own memory is not the student's
                    self.memory_limit = self._memory() + MAX_MEMORY
                self.cell, self.deadline = value, time.monotonic() + self.timeout
        except (EOFError, OSError, ValueError):
            return self._again("crash")
        if time.monotonic() > self.deadline:
            return self._again("timeout")
        if self._memory() > self.memory_limit:
            return self._again("memory")
        return self._again("output") if self._disk() > MAX_DISK else None

    def _again(self, reason: str) -> tuple[str, Any] | None:
        self._end()
        if self.cell is None:
            return "unable", reason
        if len(self.stops.reasons) > MAX_RERUNS + len(self.key.plan["steps"]) or (
            self.cell in self.stops.reasons
        ):
            return "unfinished", reason
        reasons = {**self.stops.reasons, self.cell: reason}
        last = self.cell if len(reasons) == MAX_RERUNS else self.stops.give_up_at
        self.stops = Stops(reasons, last)
        self._start()
        return None

    def _end(self) -> None:
        self.process.kill()
        self.process.join()
        self.process.close()
        self.connection.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _memory(self) -> int:
        with suppress(psutil.Error):
            return int(psutil.Process(self.process.pid).memory_info().rss)
        return 0

    def _disk(self) -> int:
        size = 0
        for parent, _, names in os.walk(self.scratch):
            for name in names:
                with suppress(OSError):
                    size += 4096 + os.lstat(os.path.join(parent, name)).st_size
        return size


def supervise(order: dict[str, Any]) -> Iterator[tuple[int, str, Any]]:
    keys = [AnswerKey(*key) for key in order["keys"]]
    if order["start"] == "fork":
        gc.disable()  # what imports make stays, so searching it for garbage only slows them
        for key in keys:
            with suppress(Exception):  # the worker meets the same error, and reports it
                load(key, GradedNotebook({}))
        gc.freeze()  # or each worker's collector would copy every page of the libraries
        gc.enable()
    waiting = deque(enumerate(order["files"]))
    running: list[Run] = []
    while waiting or running:
        while waiting and len(running) < order["workers"]:
            number, (path, key_number) = waiting.popleft()
            running.append(Run(number, path, keys[key_number], order))
        wait([run.connection for run in running], POLL_SECONDS)
        for run in list(running):
            if outcome := run.poll():
                running.remove(run)
                yield run.number, *outcome


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, our parent ends all of us
    order = json.load(sys.stdin)
    with open(os.dup(1), "w") as answers, open(os.devnull, "r+") as nowhere:
        for stream in (0, 1, 2):  # workers inherit these
            os.dup2(nowhere.fileno(), stream)
        for outcome in supervise(order):
            print(json.dumps(outcome), file=answers, flush=True)


if __name__ == "__main__":
    main()
