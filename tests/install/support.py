"""What the trials share: commands run outside the checkout, and one installation."""

import atexit
import functools
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from scripts import conda_env

ROOT = conda_env.ROOT
EXAMPLES = ROOT / "ffi-examples"
STOCK = conda_env.install()
CC = os.environ.get("C_TESTS_CC", "cc")
CXX = os.environ.get("C_TESTS_CXX", "c++")
RUNNER = shlex.split(os.environ.get("C_TESTS_RUNNER", ""))
WARNINGS = ["-Wall", "-Wextra", "-Werror"]

_SCRATCH = Path(tempfile.mkdtemp(prefix="uvite trials "))
atexit.register(shutil.rmtree, _SCRATCH)


def new_folder():
    """An empty folder, with a space in its path."""
    return Path(tempfile.mkdtemp(dir=_SCRATCH))


def attempt(*command, cwd=_SCRATCH, stdin="", **variables):
    return subprocess.run(
        command,
        cwd=cwd,
        env=environment(variables),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )


def run(*command, **options):
    """Returns the output of a command that has to succeed."""
    result = attempt(*command, **options)
    assert result.returncode == 0, f"{command}\n{result.stdout[-2000:]}{result.stderr}"
    return result.stdout


def environment(variables):
    return os.environ | {name: str(value) for name, value in variables.items()}


def output_of_source(compiler, source, *flags):
    """Compiles and runs a program that needs no library."""
    program = new_folder() / "program"
    language = "c++" if compiler == CXX else "c"
    run(compiler, *flags, "-x", language, "-", "-o", program, stdin=source)
    return run(*RUNNER, program)


def files_in(folder):
    files = (path for path in folder.rglob("*") if not path.is_dir())
    return sorted(str(path.relative_to(folder)) for path in files)


@functools.cache
def prefix():
    folder = new_folder() / "my prefix"
    run("make", "install", f"PREFIX={folder}", cwd=ROOT)
    return folder


def lua_path():
    return f"{prefix()}/share/lua/5.1/?.lua;;"


def pkg_config(*arguments, under):
    path = under / "lib/pkgconfig"
    return shlex.split(run("pkg-config", *arguments, PKG_CONFIG_PATH=path))


def python_with(requirement):
    """A new virtual environment's Python, after `pip install requirement`."""
    folder = new_folder()
    run(STOCK / "bin/python", "-m", "venv", folder)
    run(folder / "bin/python", "-m", "pip", "install", requirement)
    return folder / "bin/python"


@functools.cache
def python_with_uvite():
    return python_with(ROOT)


@functools.cache
def clone_url():
    """A repository with the last commit of this one."""
    folder = new_folder() / "uvite.git"
    run("git", "init", "--bare", "--initial-branch=main", folder)
    run("git", "-C", folder, "fetch", "--update-shallow", ROOT, "HEAD:refs/heads/main")
    return folder.as_uri()
