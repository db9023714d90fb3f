"""A dashboard in a process of its own. Most are forks of a process that has done the imports, which take seconds."""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import suppress

import tuneboard
from tests.driving import TUNEBOARD

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.browser.preloaded"])


class Dashboard:
    """`fresh` runs the real command, as a test must that sets a variable which is read at import, like `HF_HOME`."""

    def __init__(self, *arguments, fresh=False):
        self.arguments, self.fresh, self.port = arguments, fresh, 0
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        words = [*map(str, ("--port", self.port, *self.arguments))]
        reader, writer = _FORKS.Pipe(duplex=False)
        with reader, writer:
            if self.fresh:
                self.process = subprocess.Popen([TUNEBOARD, *words], stdout=writer.fileno(), start_new_session=True)
            else:
                self.process = _FORKS.Process(target=_serve, args=(words, dict(os.environ), writer), daemon=True)
                self.process.start()
            self._output = os.fdopen(os.dup(reader.fileno()))
        self.url = next(word for word in self._output.readline().split() if word.startswith("http"))
        self.port = int(self.url.rpartition(":")[2])

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait() if self.fresh else self.process.join()
        self._output.close()


def _serve(words, variables, output):
    os.setsid()
    os.dup2(output.fileno(), 1)
    os.environ.clear()
    os.environ.update(variables)
    sys.exit(tuneboard.main(words))
