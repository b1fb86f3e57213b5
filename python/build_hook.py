"""Builds the library, and puts it and its declarations in the wheel."""

import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LibraryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        stage = "target/wheel"
        files = {
            f"{stage}/lib/libuv.so.1.0.0": "uvite/libuv.so.1",
            f"{stage}/include/uvite/ffi.h": "uvite/ffi.h",
        }
        subprocess.run(["make", f"STAGE={stage}", *files], cwd=self.root, check=True)
        for built, packaged in files.items():
            build_data["force_include"][str(Path(self.root, built))] = packaged

        # The library needs a processor and a system, but no particular Python.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
