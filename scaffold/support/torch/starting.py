"""Starts a training, new or resumed, and ends it tidily whatever happens."""

import argparse
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .. import PROJECT
from ..answers import Metric
from ..core.errors import as_script
from ..core.leftovers import run_locked
from ..core.libraries import python_command
from ..core.sources import read_code
from ..predicting.saved_runs import find_run
from ..runs import make_parser
from ..settings import Settings
from .checkpoints import CHECKPOINT, find_unfinished, load, refuse_changes, refuse_edits
from .devices import RANK, gather, pick_device, point_out_unused_gpu, process_group, seed_everything
from .training import Training


@contextmanager
def start_run(metrics: Sequence[Metric]) -> Iterator[Training]:
    with as_script(), ExitStack() as group:
        code = read_code(PROJECT)
        settings = Settings(code)
        args = read_flags(settings)
        if args.device != "cpu":
            point_out_unused_gpu()
        device = pick_device(args.device)
        group.enter_context(process_group(device))
        folder, state, earlier = gather(find_past(args) if RANK == 0 else None)[0]
        past_flags = state.get("flags") or (earlier or {}).get("flags", {})
        settings.apply(past_flags)
        config = settings.config
        if config.compile and config.replay:
            config.replay = False
            if device.type == "cuda":
                print("The GPU does not replay the training step, because it is compiled.")

        run = Training(settings, metrics, code, device)
        group.enter_context(run.held)
        run.earlier = earlier
        run.state.update(started=time.time(), settings=config.values())
        run.state.update(state, flags=past_flags | settings.flags)
        run.users_note = run.state["note"] = args.note or state.get("note", "")
        refuse_changes(run.state["settings"], config.values())
        if run.writes:
            if folder is None:
                run.claim(args.out)
            else:
                run.folder = folder
                refuse_edits(folder, code)
                run.held.enter_context(run_locked(folder))
        seed_everything(config.seed)
        try:
            yield run
            run.report()  # in case it waits for a refit that train.py does not make
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and (run.folder / CHECKPOINT).exists():
                command = python_command("train.py", "--resume", "--out", run.folder)
                raise SystemExit(f"\nStopped. Continue: {command}" if run.writes else 1) from None
            if run.writes and folder is None and not run.state["history"]:
                run.discard()
            raise


def read_flags(settings: Settings) -> argparse.Namespace:
    parser = make_parser()
    parser.add_argument("--device", choices=["auto", "cpu", "cuda", "mps"], default="auto")
    past = parser.add_mutually_exclusive_group()
    past.add_argument("--resume", action="store_true", help="Continue a run that was stopped.")
    past.add_argument("--start-from", metavar="RUN", help="Train a finished run further.")
    return settings.parse(parser)


def find_past(args: argparse.Namespace) -> tuple[Path | None, dict[str, Any], Any]:
    """The folder and the checkpoint for --resume, or the saved model for --start-from."""
    if args.resume:
        folder = find_unfinished(args.out)
        return folder, load(folder / CHECKPOINT), None
    if args.start_from:
        return None, {}, load(find_run(PROJECT, args.start_from) / "model.pt")
    return None, {}, None
