"""Answers Layover's requests, which arrive on standard input. Each request and reply is one line of JSON."""

import ctypes
import json
import os
import signal
import sys
import threading
import time
import traceback
from typing import Any, Callable, Dict

from . import scripts
from .hooks import Hooks
from .session import Session
from .values import Message, describe


def end_with_parent(parent: int) -> None:
    """Exits when Layover's process ends, so that a hung script cannot outlive it."""
    if sys.platform == "win32":
        # On Windows, getppid() does not change when the parent dies.
        kernel, synchronize = ctypes.windll.kernel32, 0x100000
        if kernel.WaitForSingleObject(kernel.OpenProcess(synchronize, False, parent), -1) == 0:
            os._exit(1)
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def print_trace(error: BaseException) -> None:
    """Prints a traceback with only the frames of the user's code."""
    here = os.path.dirname(os.path.abspath(__file__))
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)
              if not os.path.abspath(frame.filename).startswith(here)]
    sys.stderr.write("".join(traceback.format_list(frames) + traceback.format_exception_only(type(error), error)))


def main() -> None:
    # The protocol uses its own file descriptors, so that a script's input and output cannot corrupt it.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Ctrl-C reaches every process in the terminal. Layover decides when this one stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, args=(os.getppid(),), daemon=True).start()

    def send(reply: Message) -> None:
        replies.write(json.dumps(reply).encode("ascii") + b"\n")
        replies.flush()

    def ask(question: Message) -> Message:
        send(question)
        answer: Message = json.loads(requests.readline())
        return answer

    session = Session()
    operations: Dict[str, Callable[[Message], Any]] = {
        "load": session.load,
        "compile": session.compile,
        "evaluate": session.evaluate,
        "run_hook": session.run_hook,
        "script": scripts.run,
        "hook": Hooks(ask).run,
    }
    for line in requests:
        request = json.loads(line)
        try:
            if request["operation"] == "row_hook":
                for reply in session.row_hook(request):
                    send(reply)
            else:
                send(operations[request["operation"]](request))
        except BaseException as error:
            print_trace(error)
            send({"raised": describe(error)})


if __name__ == "__main__":
    main()
