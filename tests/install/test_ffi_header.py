"""uvite/ffi.h loads in cffi and LuaJIT, and tells them what the C compiler knows."""

import os
import unittest
from pathlib import Path

import cffi

from tests.install import declarations
from tests.install.support import (
    CC,
    ROOT,
    STOCK,
    new_folder,
    output_of_source,
    run,
)

# The headers as installed for the processor that the C compiler builds for.
INCLUDE = Path(os.environ.get("C_TESTS_INCLUDE", ROOT / "include")).resolve()
HEADER = INCLUDE / "uvite/ffi.h"
# These come from the C library, where they are opaque or have other names.
UNCOMPARED = {"FILE", "uv__dirent_t", "words", "UVITE_MUTEX_WORDS"}
# These are not integers, or make sense only to a C compiler.
ONLY_IN_C = (
    r"_H_?$|_MAP$|^UV__|^NI_|^UV_FS_UTIME_|^UV_VERSION_|_STRING$|_DYNAMIC$|_INIT$"
    r"|^HAVE_DIRENT_TYPES$|^UV_HANDLE_FIELDS$"
)


def questions():
    """Triples of a way to measure and its arguments."""
    found = declarations.read(HEADER)
    opaque = {name for name in found.types if name.startswith("uvite_")} - {
        name
        for name in found.types
        if any(owner in (name, f"struct {name[:-2]}_s") for owner, _ in found.fields)
    }
    types = [name for name in found.types if name not in opaque]
    asked = [(how, name, "") for name in types for how in ("sizeof", "alignof")]
    asked += [("offsetof", owner, path) for owner, path in found.fields]
    asked += [("value", name, "") for name in found.enumerators]
    return [question for question in asked if not UNCOMPARED & set(question)]


def answers_from_c(asked):
    forms = {
        "sizeof": "sizeof({0})",
        "alignof": "_Alignof({0})",
        "offsetof": "offsetof({0}, {1})",
        "value": "{0}",
    }
    prints = [
        f'printf("%ld\\n", (long) {forms[how].format(*rest)});' for how, *rest in asked
    ]
    source = "\n".join(["#include <uvite.h>", "int main(void) {", *prints, "}"])
    output = output_of_source(CC, source, "-D_GNU_SOURCE", "-I", INCLUDE)
    return dict(zip(asked, map(int, output.split()), strict=True))


class FfiHeader(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.expected = answers_from_c(questions())

    def test_cffi_agrees_with_c(self):
        ffi = cffi.FFI()
        ffi.cdef(HEADER.read_text())
        constants = ffi.dlopen(None)

        def answer(how, name, path):
            if how == "value":
                return getattr(constants, name)
            return getattr(ffi, how)(name, *filter(None, [path]))

        answers = {question: answer(*question) for question in self.expected}
        self.assertEqual(answers.items() ^ self.expected.items(), set())

    def test_luajit_agrees_with_c(self):
        lines = ['local ffi = require "ffi"', "ffi.cdef(io.read '*a')"]
        for how, name, path in self.expected:
            call = f"ffi.C.{name}" if how == "value" else f"ffi.{how}('{name}', PATH)"
            call = call.replace(", PATH", f", '{path}'" if path else "")
            lines.append(f"print((tonumber(({call}))))")
        script = new_folder() / "measure.lua"
        script.write_text("\n".join(lines))
        output = run(STOCK / "bin/luajit", script, stdin=HEADER.read_text())
        answers = dict(zip(self.expected, map(int, output.split()), strict=True))
        self.assertEqual(answers.items() ^ self.expected.items(), set())

    def test_it_has_the_whole_api_and_no_preprocessor_lines(self):
        self.assertNotIn("#", HEADER.read_text())
        in_c = declarations.read(INCLUDE / "uvite.h")
        in_ffi = declarations.read(HEADER)
        self.assertEqual(set(in_c.functions) - set(in_ffi.functions), set())
        self.assertEqual(set(in_c.types) - set(in_ffi.types), set())
        for name in set(in_c.enumerators + in_c.macros) - set(in_ffi.enumerators):
            self.assertRegex(name, ONLY_IN_C)
