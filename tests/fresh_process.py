"""Calling a test's function in a process that has imported no library yet."""

import inspect
import subprocess
import sys


def in_fresh_process(function, *arguments):
    program = f"import runpy, sys; runpy.run_path({inspect.getfile(function)!r})[{function.__name__!r}](*sys.argv[1:])"
    process = subprocess.run([sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
