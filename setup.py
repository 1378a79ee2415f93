"""Packs what the Makefile builds: the package with its library, and both programs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

BUILD = Path(os.environ.get("BUILD", "build"))
STAGING = BUILD / "setuptools"
PROGRAMS = ["graphferry", "graphferry-translate"]


def copy_stripped(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["strip", "--strip-unneeded", "-o", folder / source.name, source], check=True)


class BuildWithMake(build_ext):
    def run(self) -> None:
        jobs = [] if "MAKEFLAGS" in os.environ else [f"-j{os.cpu_count()}"]
        make = ["make", *jobs, f"BUILD={BUILD}", f"PYTHON={sys.executable}", "all", "python"]
        subprocess.run(make, check=True, close_fds=False)
        package = Path(self.get_ext_fullpath("graphferry._native")).parent
        for library in (BUILD / "python/graphferry").glob("*.so*"):
            copy_stripped(library, package)
        for program in PROGRAMS:
            copy_stripped(BUILD / program, STAGING / "bin")


shutil.rmtree(STAGING, ignore_errors=True)
STAGING.mkdir(parents=True)
setup(
    version=re.findall('GRAPHFERRY_VERSION "(.*)"', Path("include/graphferry/base.h").read_text())[
        0
    ],
    ext_modules=[Extension("graphferry._native", [], py_limited_api=True)],
    data_files=[("bin", [os.path.relpath(STAGING / "bin" / program) for program in PROGRAMS])],
    cmdclass={"build_ext": BuildWithMake},
    options={
        "bdist_wheel": {"py_limited_api": "cp311"},
        "build": {"build_base": str(STAGING)},
        "egg_info": {"egg_base": os.path.relpath(STAGING)},
    },
)
