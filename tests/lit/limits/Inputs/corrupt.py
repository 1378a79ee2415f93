"""Usage: corrupt.py FILE COUNT. Gives both programs COUNT copies of FILE with one byte changed."""

import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

COMMANDS = [["graphferry", "export"], ["graphferry-translate", "-mlir-to-graphdef"]]

sound = Path(sys.argv[1]).read_bytes()
choices = random.Random(1)
statuses: Counter[int] = Counter()
for index in range(int(sys.argv[2])):
    damaged = bytearray(sound)
    damaged[choices.randrange(len(sound))] = choices.choice([0, 128, choices.randrange(256)])
    done = subprocess.run(COMMANDS[index % 2] + ["-"], input=damaged, capture_output=True)
    assert done.returncode == 0 or b"error: " in done.stderr, done
    statuses[done.returncode] += 1
print("statuses:", *sorted(statuses))
