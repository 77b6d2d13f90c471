"""Builds the extension module with the project's Makefile. See docs/python.md."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithMake(build_ext):
    def build_extension(self, extension: Extension) -> None:
        build = Path("build/package")
        variables = [f"BUILD={build}", f"OUT={build}/out", f"PYTHON={sys.executable}"]
        subprocess.run(["make", "python", *variables], check=True)
        module = Path(self.get_ext_fullpath(extension.name))  # type: ignore[no-untyped-call]
        module.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(build / "python/cusass/__init__.abi3.so", module)


header = Path("runtime/cusass.h").read_text(encoding="utf-8")
setup(
    version=re.findall(r'define CUSASS_VERSION "(.*)"', header)[0],
    ext_modules=[Extension("cusass.__init__", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithMake},
)
