"""Two saves of one model are equal, though Keras 3 lists its variables in a new order each time."""

import os
import subprocess
import sys
import tempfile
import unittest

EXPORT = """
import sys, keras
keras.utils.set_random_seed(int(sys.argv[2]))
layers = [keras.Input((3, 2)), keras.layers.LSTM(2), keras.layers.Dense(2), keras.layers.Dense(2)]
keras.Sequential(layers).export(sys.argv[1])
"""


class Exports(unittest.TestCase):
    def test_only_other_weights_differ(self):
        with tempfile.TemporaryDirectory() as folder:
            for name, seed in ("a", "1"), ("same", "1"), ("other", "2"):
                command = [sys.executable, "-c", EXPORT, f"{folder}/{name}", seed]
                subprocess.run(command, check=True, capture_output=True)
            diff = [os.environ["GRAPHFERRY_BIN"] + "/graphferry", "diff", f"{folder}/a"]
            for options in [], ["--ignore", "names"]:
                for name, status in ("same", 0), ("other", 1):
                    done = subprocess.run(
                        [*diff, f"{folder}/{name}", *options], capture_output=True
                    )
                    self.assertEqual(done.returncode, status, done.stdout)
