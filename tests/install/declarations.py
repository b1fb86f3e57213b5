"""Lists what a header declares, so that a program can be written to measure it all."""

import re
from dataclasses import dataclass, field

from pycparser import CParser, c_ast

from tests.install.support import CC, run

# pycparser knows standard C only. The system's types matter here just by name.
SYSTEM_TYPES = """DIR FILE gid_t int32_t int64_t mode_t off_t pid_t pthread_barrier_t
    pthread_cond_t pthread_key_t pthread_mutex_t pthread_once_t pthread_rwlock_t pthread_t
    sem_t size_t ssize_t uid_t uint8_t uint16_t uint32_t uint64_t uintptr_t bool"""


@dataclass
class Declarations:
    functions: list[str] = field(default_factory=list)
    #: As C spells them: `uv_loop_t`, `struct uv_loop_s`, `enum uv_poll_event`.
    types: list[str] = field(default_factory=list)
    #: Pairs of a type and a path in it, such as `data.fd`.
    fields: list[tuple[str, str]] = field(default_factory=list)
    enumerators: list[str] = field(default_factory=list)
    macros: list[str] = field(default_factory=list)


def read(header):
    """The declarations of `header`, and of the headers that it includes from its folder."""
    options = ["-E", "-dD", "-D_GNU_SOURCE", "-DUV_EXTERN=", "-I", header.parent]
    found = Declarations()
    code = [f"typedef int {name};" for name in SYSTEM_TYPES.split()]
    skipped = len(code)
    is_ours = False
    for line in run(CC, *options, header).splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            is_ours = marker[1].startswith(str(header.parent))
        elif is_ours and (macro := re.match(r"#define (\w+)", line)):
            found.macros.append(macro[1])
        elif is_ours and not line.startswith("#"):
            code.append(line)
    for node in CParser().parse("\n".join(code)).ext[skipped:]:
        _add(node, found)
    return found


def _add(node, found):
    if isinstance(node.type, c_ast.FuncDecl):
        found.functions.append(node.name)
        return
    if isinstance(node, c_ast.Typedef):
        name, body = node.name, node.type.type
    else:
        body = node.type
        name = body.name and f"{type(body).__name__.lower()} {body.name}"
    if name:
        found.types.append(name)
    if isinstance(body, c_ast.Enum):
        found.enumerators += [value.name for value in body.values.enumerators]
    found.fields += [(name, path) for path in _paths(body)]


def _paths(body):
    """A member of a nameless type counts by its own members."""
    for member in getattr(body, "decls", None) or []:
        if member.name is None:
            yield from _paths(member.type)
            continue
        inner = [f"{member.name}.{path}" for path in _paths(member.type.type)]
        yield from inner or [member.name]
