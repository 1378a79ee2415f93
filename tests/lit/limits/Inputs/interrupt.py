"""Interrupts a command that has opened its output, and lists the folder before and after."""

import os
import signal
import subprocess
import sys

for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_DFL)
    with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE) as process:
        assert process.stdin
        process.stdin.write(b" " * (4 << 20))  # More than a pipe holds, so it has begun to read.
        process.stdin.flush()
        before = len(os.listdir())
        process.send_signal(number)
        print(f"{signal.Signals(-process.wait()).name}: {before} files, then {os.listdir()}")
