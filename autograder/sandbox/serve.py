"""The programs on the far side: a warm parent that forks, and the worker that it becomes."""

import gc
import importlib
import io
import json
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec

from autograder.sandbox import protocol, wire
from autograder.sandbox.executor import Executor


def work(incoming: int, outgoing: int, scratch: Path) -> NoReturn:
    """Answer calls until the grader hangs up."""
    try:
        channel = wire.Channel(os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb"))

        def exchange(message: bytes) -> bytes:
            channel.send(message)
            return channel.receive()

        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "USERPROFILE"), str(scratch)))
        setup = msgspec.convert(wire.decode(channel.receive()), protocol.Setup)
        executor = Executor(setup, scratch, exchange)
        sys.argv = [""]
        sys.stdout = sys.stderr = io.TextIOWrapper(
            executor.printed, encoding="utf-8", errors="replace", write_through=True
        )
        reply = wire.encode([protocol.RETURN, None, ""])
        while True:
            reply = executor.answer(exchange(reply))
    finally:
        os._exit(1)


def silence_standard_streams() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nothing, descriptor)
    os.close(nothing)


def fork_workers(control: socket.socket) -> None:
    """Fork a worker, or end one, for each request. This process never sees what they are sent."""
    children: set[int] = set()
    with suppress(ConnectionError):
        control.sendall(b"0")
        while (received := socket.recv_fds(control, 1 << 16, 2))[0]:
            request, pipes = json.loads(received[0]), received[1]
            if not pipes:
                children.remove(request)
                answer = _end(request)
            elif answer := os.fork():
                children.add(answer)
                for pipe in pipes:
                    os.close(pipe)
            else:
                control.close()
                work(pipes[0], pipes[1], Path(request))
            control.sendall(b"%d" % answer)
    for child in children:
        _end(child)


def _end(child: int) -> int:
    os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def main(options: str) -> None:
    settings = json.loads(options)
    sys.path[:] = settings["libraries"]
    if "scratch" in settings:
        pipes = os.dup(0), os.dup(1)
        silence_standard_streams()
        work(*pipes, Path(settings["scratch"]))
    for module in settings["preload"]:
        importlib.import_module(module)
    silence_standard_streams()
    # Without this, a worker's first collection would copy every page of the parent.
    gc.freeze()
    fork_workers(socket.socket(fileno=settings["control"]))
    # The grader may have been killed before it could clear up.
    shutil.rmtree(os.getcwd(), ignore_errors=True)
    os._exit(0)
