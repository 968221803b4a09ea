"""Runs a command and writes its wall time and peak memory to a file.

Linux starts a child's peak at its parent's size, so the parent has to be a small process like this one.
"""

import os
import sys
import time

report, *command = sys.argv[1:]
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
os.write(
    os.open(report, os.O_WRONLY | os.O_CREAT), f"{time.perf_counter() - began} {usage.ru_maxrss}".encode()
)
sys.exit(os.waitstatus_to_exitcode(status))
