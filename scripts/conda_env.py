"""Installs stock libuv, and programs that link it dynamically, from conda-forge.

Run as a script, it prints the environment's folder.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = {
    "libuv": "1.52.1",
    "nodejs": "26.10.0",
    "nvim": "0.12.2",
    "luv": "1.51.0",
    "cmake": "4.4.4",
    "python": "3.12.15",
    "uvloop": "0.22.1",
    "cffi": "2.1.1",
}


def install() -> Path:
    """Returns the folder, which is `UVITE_CONDA_ENV` or else `target/conda`."""
    prefix = Path(os.environ.get("UVITE_CONDA_ENV") or ROOT / "target/conda").resolve()
    records = prefix / "conda-meta"
    if all(any(records.glob(f"{n}-{v}-*.json")) for n, v in PACKAGES.items()):
        return prefix
    if shutil.which("micromamba") is None:
        sys.exit(
            f"micromamba is not on PATH. It is needed to install {', '.join(PACKAGES)} "
            f"from conda-forge into {prefix}."
        )
    print(f"Installing programs from conda-forge into {prefix}", file=sys.stderr)
    action = "install" if records.is_dir() else "create"
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    pins = [f"{name}=={version}" for name, version in PACKAGES.items()]
    command = ["micromamba", action, *options, "--prefix", str(prefix), *pins]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        sys.exit(f"micromamba could not install the programs into {prefix}.")
    return prefix


if __name__ == "__main__":
    print(install())
