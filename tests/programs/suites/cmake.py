"""CMake from conda-forge, and Debian's, which was built against an older libuv."""

from collections.abc import Iterator
from pathlib import Path

from scripts.witness import Command
from tests.programs.case import SCENARIOS, Case, Setting, scenario


def cases(setting: Setting) -> Iterator[Case]:
    for label, prefix in (("cmake", setting.conda), ("debian-cmake", Path("/usr"))):
        for name in ("execute_process", "ctest"):
            script = SCENARIOS / f"cmake/{name}.cmake"
            argv = [str(prefix / "bin/cmake"), "-P", str(script)]
            yield scenario(
                f"{label}/{name}", Command(argv, setting.library, processes=2)
            )
