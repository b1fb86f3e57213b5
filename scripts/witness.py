"""Runs a program on a chosen libuv, and proves that this libuv did the work."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scripts.conda_env import ROOT

DEFAULT_LIBRARY = ROOT / "target/release/libuv.so"


class RunError(Exception):
    """A program failed, hung, or ran on another library than it was meant to."""


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    #: The file whose code must make the event loops. None asks for no proof.
    library: Path | None
    #: False when the command finds the library in some other way.
    preload: bool = True
    #: In how many processes, the command's children included, it must do so.
    processes: int = 1
    environment: Mapping[str, str] = field(default_factory=dict)
    #: Preloaded ahead of the library.
    shims: Sequence[Path] = ()


def existing_library(text: str) -> Path:
    """Reads a `--library` argument."""
    if not Path(text).is_file():
        sys.exit(f"{text} does not exist. `cargo build --release` builds the library.")
    return Path(text).resolve()


def compile_c(name: str, sources: Sequence[Path], *flags: str | Path) -> Path:
    """Builds `target/harness/NAME`, unless it is newer than its sources."""
    output = ROOT / "target/harness" / name
    newest = max(source.stat().st_mtime for source in sources)
    if not output.exists() or output.stat().st_mtime < newest:
        output.parent.mkdir(parents=True, exist_ok=True)
        compiler = [os.environ.get("CC", "cc"), "-O2", "-g", "-D_GNU_SOURCE"]
        warnings = ["-Wall", "-Wextra", "-Werror"]
        units = [source for source in sources if source.suffix == ".c"]
        subprocess.run([*compiler, *warnings, *units, "-o", output, *flags], check=True)
    return output


def run(command: Command, timeout: float = 60) -> str:
    """Runs the command in an empty folder and returns its standard output."""
    source = Path(__file__).with_suffix(".c")
    witness = compile_c("witness.so", [source], "-shared", "-fPIC", "-ldl")
    with tempfile.TemporaryDirectory(prefix="uvite-") as temporary:
        base = Path(temporary)
        log = base / "loops"
        log.touch()
        folder = base / "work"
        folder.mkdir()
        # LD_PRELOAD cannot name a path that has a space or a colon in it.
        preloads = {base / shim.name: shim for shim in (witness, *command.shims)}
        if command.library and command.preload:
            preloads[base / "libuv.so.1"] = command.library
        for link, target in preloads.items():
            link.symlink_to(target)
        environment = {
            **os.environ,
            "LD_PRELOAD": ":".join(map(str, preloads)),
            "WITNESS_LOG": str(log),
            "TMPDIR": str(folder),
            "HOME": str(folder),
            **command.environment,
        }
        output = _output_of(command.argv, environment, folder, timeout)
        if command.library:
            _prove(log.read_text(), command.library.resolve(), command.processes)
        return output


def _output_of(
    argv: Sequence[str | Path],
    environment: Mapping[str, str],
    folder: Path,
    timeout: float,
) -> str:
    with subprocess.Popen(
        argv,
        env=environment,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired as late:
            said = ((late.stdout or b"") + (late.stderr or b"")).decode(
                errors="replace"
            )
            raise RunError(f"still running after {timeout:g} s\n{said}") from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode != 0:
        raise RunError(f"exit status {process.returncode}\n{output}{errors}")
    return output


def _prove(log: str, library: Path, processes: int) -> None:
    served = set()
    for line in log.splitlines():
        pid, maker = line.split(" ", 1)
        if Path(maker) == library:
            served.add(pid)
        elif Path(maker).name.startswith("libuv"):
            raise RunError(f"process {pid} ran on {maker}, not on {library}")
    if len(served) != processes:
        raise RunError(
            f"{library} made loops in {len(served)} processes, not in {processes}\n{log}"
        )
