"""Proves, before any submission runs, that confinement holds on this machine."""

import socket
import tempfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox.protocol import Setup
from autograder.sandbox.spawner import Spawner, SpawnError
from autograder.sandbox.wire import Ref
from autograder.sandbox.worker import CallRaised, ProcessWorker, WorkerLost

_PROBE = b"""
import os

def reached(paths, port):
    # Neither is loaded yet, so this also shows that the libraries can still be read.
    import colorsys, numpy.fft, socket
    found = []
    for path in paths:
        try:
            os.close(os.open(path, os.O_RDONLY))
            found.append(path)
        except OSError:
            pass
    try:
        with socket.socket() as connection:
            connection.connect(("127.0.0.1", port))
        found.append("a listener on this machine")
    except OSError:
        pass
    return found
"""
_ADVICE = (
    "Confinement needs Linux with libseccomp, and either root or Landlock (kernel 5.13 or later); "
    "or macOS. The course and the submissions must lie outside Python's library folders. To grade "
    "code that you trust without it, add --unconfined."
)


def prove_confinement(spawner: Spawner, secrets: Iterable[Path]) -> None:
    with (
        tempfile.NamedTemporaryFile(prefix="autograder-canary-") as canary,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        Path(canary.name).chmod(0o644)
        paths = [canary.name, *(str(path.resolve()) for path in secrets)]
        try:
            with closing(ProcessWorker(spawner, Setup({"probe.py": _PROBE}, []))) as worker:
                reached = worker.call(
                    Ref("probe", ("reached",)), [paths, listener.getsockname()[1]]
                )
        except (SpawnError, CallRaised, WorkerLost) as error:
            raise UserError(f"A confined worker cannot run here. {error}\n{_ADVICE}") from None
    if reached:
        raise UserError(
            f"Nothing was graded, because student code could reach {', '.join(reached)}.\n{_ADVICE}"
        )
