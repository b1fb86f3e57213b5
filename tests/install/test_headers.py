"""Source written for libuv means the same with our uv.h as with stock's."""

import re
import shutil
import unittest

from tests.install import declarations
from tests.install.support import (
    CC,
    CXX,
    ROOT,
    STOCK,
    WARNINGS,
    new_folder,
    output_of_source,
    run,
)

OURS = ROOT / "include"

# What stock's headers declare only for its own source, or for other systems.
INTERNAL = re.compile(r"uv__|UV__|(REQ|STREAM)_FIELDS|_PRIVATE|UV_PLATFORM_|_H_?$|^XX$")
MACROS_WITHOUT_VALUE = {"UV_DYNAMIC", "HAVE_DIRENT_TYPES", "UV_HANDLE_FIELDS"}
# Fields that stock's uv.h declares itself, and marks as private.
PRIVATE_FIELDS = {
    *("handle_queue", "u.fd", "u.reserved", "active_reqs.unused", "work_req"),
    *(
        "uv_fs_event_s.path",
        "uv_fs_poll_s.poll_ctx",
        *(f"uv_random_s.{name}" for name in ("status", "buf", "buflen", "cb")),
    ),
}
# Fields that are private by their place, but documented or used by real programs.
USED_FIELDS = [
    ("uv_handle_t", "flags"),
    ("uv_timer_t", "timeout"),
    ("uv_timer_t", "repeat"),
    ("uv_stream_t", "io_watcher.fd"),
    ("uv_udp_t", "io_watcher.fd"),
    ("uv_poll_t", "io_watcher.fd"),
    ("uv_pipe_t", "pipe_fname"),
    ("uv_loop_t", "backend_fd"),
    ("uv_fs_t", "bufs"),
    ("uv_fs_t", "file"),
    ("uv_getaddrinfo_t", "addrinfo"),
    ("uv_getnameinfo_t", "host"),
    ("uv_getnameinfo_t", "service"),
]

# A mangled name spells out a type's tags, constness and parameters.
PROBE = r"""
#include <uv.h>
#include <iostream>
#include <typeinfo>
#define TEXT(...) #__VA_ARGS__
#define MANGLED(type) typeid(type*).name()
#define FUNCTION(f) std::cout << #f " " << MANGLED(decltype(f)) << '\n';
#define TYPE(t) std::cout << #t " " << MANGLED(t) << ' ' << sizeof(t) << ' ' << alignof(t) << '\n';
#define FIELD(t, f) \
  std::cout << #t "." #f " " << MANGLED(decltype(((t*) 0)->f)) << ' ' << offsetof(t, f) << '\n';
#define VALUE(v) std::cout << #v " " << (v) << '\n';
#define ROW(a, b) std::cout << #a " " #b "\n";
int main() {
  uv_tty_t* tty = 0;
  (void) sizeof uv_tty_set_mode(tty, 0);
"""


def public_declarations():
    """Stock's, from a copy of its headers without the lists of private fields."""
    folder = new_folder()
    shutil.copytree(STOCK / "include/uv", folder / "uv")
    text = (STOCK / "include/uv.h").read_text()
    private = r"(?m)^(  UV_\w+_PRIVATE_FIELDS)"
    (folder / "uv.h").write_text(re.sub(private, "", text))
    return declarations.read(folder / "uv.h")


def probe(stock):
    def public(names):
        return [name for name in names if not INTERNAL.search(name)]

    def is_public(owner, path):
        names = {path, f"{owner.split()[-1]}.{path}"}
        return not INTERNAL.search(owner) and not names & PRIVATE_FIELDS

    fields = [field for field in stock.fields if is_public(*field)] + USED_FIELDS
    maps = [name for name in stock.macros if name.endswith("_MAP")]
    values = set(public(stock.macros)) - {*maps, *MACROS_WITHOUT_VALUE}
    lines = [
        *(f"FUNCTION({name})" for name in stock.functions if name != "uv_tty_set_mode"),
        "(void) sizeof((int (*)(uv_tty_t*, uv_tty_mode_t)) uv_tty_set_mode);",
        *(f"TYPE({name})" for name in public(stock.types)),
        *(f"FIELD({owner}, {path})" for owner, path in fields),
        *(f"VALUE({name})" for name in stock.enumerators + sorted(values)),
        *(
            f"#ifndef {name}\n#error {name} is no macro\n#endif"
            for name in values | MACROS_WITHOUT_VALUE
        ),
        *(f"#ifdef {name}\nVALUE({name})\n#endif" for name in stock.enumerators),
        *(f"{name}(ROW)" for name in maps),
    ]
    return PROBE + "\n".join(lines) + "\n}\n"


class Headers(unittest.TestCase):
    maxDiff = None

    def test_types_layouts_and_values_are_stocks(self):
        stock = public_declarations()
        self.assertEqual(len(stock.functions), 318)
        source = probe(stock)
        theirs, ours = (
            output_of_source(CXX, source, "-I", folder).splitlines()
            for folder in (STOCK / "include", OURS)
        )
        self.assertEqual([pair for pair in zip(theirs, ours) if len(set(pair)) > 1], [])
        self.assertEqual(len(theirs), len(ours))

    def test_no_function_or_constant_is_added(self):
        stock = declarations.read(STOCK / "include/uv.h")
        ours = declarations.read(OURS / "uv.h")
        for kind in ("functions", "enumerators", "macros"):
            added = set(getattr(ours, kind)) - set(getattr(stock, kind))
            self.assertEqual(added, set(), kind)

    def test_the_same_system_headers_are_included(self):
        def included(folder):
            rule = run(CC, "-M", "-I", folder, folder / "uv.h").split()
            return {word for word in rule if word.endswith(".h") and "/uv" not in word}

        self.assertEqual(included(STOCK / "include") - included(OURS), set())

    def test_each_header_compiles_alone_in_each_language(self):
        standards = ["gnu89", "gnu99", "gnu17", "c++98", "c++11", "c++20"]
        for header in ("uv.h", "uv/errno.h", "uv/unix.h", "uv/version.h", "uvite.h"):
            for standard in standards:
                compiler = (CXX, "-xc++") if "+" in standard else (CC, "-xc")
                flags = [f"-std={standard}", *WARNINGS, "-fsyntax-only", "-I", OURS]
                run(*compiler, *flags, "-", stdin=f"#include <{header}>\n")
