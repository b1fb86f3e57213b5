"""Installing uvite, and building C programs against it in the ways that libuv allows."""

import re
import unittest

from tests.install import declarations
from tests.install.support import (
    CC,
    EXAMPLES,
    ROOT,
    STOCK,
    WARNINGS,
    attempt,
    clone_url,
    files_in,
    new_folder,
    pkg_config,
    prefix,
    run,
)

TOUR = """\
libuv 1.52.1
timer: tick 1
timer: tick 2
timer: tick 3
file:  this program is an ELF file
pool:  there are 9592 primes below 100000
tcp:   the server echoed "hello"
done:  the loop closed with nothing left open
"""

CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.16)
project(tour C)
find_package(libuv 1.44 REQUIRED)
add_executable(shared "${TOUR}")
target_link_libraries(shared libuv::uv)
add_executable(static "${TOUR}")
target_link_libraries(static libuv::uv_a)
install(TARGETS shared static)
"""

OTHER_RUST_LIBRARY = """
#[unsafe(no_mangle)]
pub extern "C" fn other() -> bool {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err()
}
"""
USER_OF_BOTH = """
#include <uv.h>
_Bool other(void);
int main(void) { return !other() || uv_run(uv_default_loop(), UV_RUN_DEFAULT); }
"""
LOADED_FILES = "fs.readFileSync('/proc/self/maps', 'utf8')"


def symbols(*arguments):
    listing = run("nm", "--defined-only", "--extern-only", *arguments)
    return set(re.findall(r"(?m)^\w+ \w (.+)", listing))


class Install(unittest.TestCase):
    def assert_tour_runs(self, program, library):
        """`library` is the prefix that it must load libuv from, or None."""
        self.assertEqual(run(program), TOUR)
        loaded = re.findall(r"libuv\.so\.1 => (.*) \(", run("ldd", program))
        expected = [(library / "lib/libuv.so.1").resolve()] if library else []
        self.assertEqual([(ROOT / path).resolve() for path in loaded], expected)

    def assert_usable(self, installation):
        tour = new_folder() / "tour"
        source = installation / "share/doc/uvite/tour.c"
        flags = pkg_config("--cflags", "--libs", "libuv", under=installation)
        run(CC, *WARNINGS, source, "-o", tour, *flags)
        self.assert_tour_runs(tour, installation)

        node = [STOCK / "bin/node", "--print", LOADED_FILES]
        loaded = run(installation / "bin/uvite", "run", "--", *node)
        self.assertIn(f"{installation}/lib/libuv.so.1.0.0", loaded)
        self.assertNotIn(f"{STOCK}/lib/libuv.so", loaded)

    def test_a_prefix(self):
        self.assert_usable(prefix())
        self.assertEqual(
            pkg_config("--modversion", "libuv", under=prefix()), ["1.52.1"]
        )

    def test_a_tarball_wherever_it_is_unpacked(self):
        run("make", "dist", cwd=ROOT)
        folder = new_folder()
        tarballs = (ROOT / "target").glob("uvite-*.tar.gz")
        run("tar", "-xf", max(tarballs, key=lambda it: it.stat().st_mtime), cwd=folder)
        [unpacked] = folder.iterdir()
        self.assertEqual(files_in(unpacked), files_in(prefix()))
        self.assert_usable(unpacked)

    def test_a_clone(self):
        clone, installation = new_folder(), new_folder()
        run("git", "clone", clone_url(), clone)
        self.assertIn(TOUR, run("make", "run", cwd=clone))
        run("make", cwd=clone)
        # As under sudo, where there is no cargo.
        run("make", "install", f"PREFIX={installation}", "CARGO=false", cwd=clone)
        self.assertEqual(run("git", "status", "--porcelain", cwd=clone), "")
        self.assert_usable(installation)

    def test_destdir_and_uninstall(self):
        root = new_folder()
        where = [f"DESTDIR={root}", "PREFIX=/opt/it's here"]
        run("make", "install", *where, cwd=ROOT)
        run("make", "install", *where, cwd=ROOT)
        self.assertEqual(files_in(root / "opt/it's here"), files_in(prefix()))
        (root / "opt/it's here/lib/other.so").touch()
        run("make", "uninstall", *where, cwd=ROOT)
        self.assertEqual(files_in(root), ["opt/it's here/lib/other.so"])

    def test_uninstall_leaves_another_libuv_alone(self):
        folder = new_folder()
        (folder / "lib").mkdir()
        (folder / "lib/libuv.so.1").touch()
        result = attempt("make", "uninstall", f"PREFIX={folder}", cwd=ROOT)
        self.assertIn("uvite is not installed", result.stderr)
        self.assertEqual(files_in(folder), ["lib/libuv.so.1"])

    def test_both_libraries_export_exactly_the_api(self):
        api = set(declarations.read(prefix() / "include/uvite.h").functions)
        self.assertEqual(symbols("--dynamic", prefix() / "lib/libuv.so"), api)
        self.assertEqual(symbols(prefix() / "lib/libuv.a"), api)

    def test_static_pkg_config(self):
        tour = new_folder() / "tour"
        flags = pkg_config("--cflags", "--libs", "libuv-static", under=prefix())
        run(CC, EXAMPLES / "tour.c", "-o", tour, *flags)
        self.assert_tour_runs(tour, None)

    def test_static_beside_another_rust_library(self):
        folder = new_folder()
        other, ours = folder / "libother.a", prefix() / "lib/libuv.a"
        run(
            "rustc",
            "--crate-type=staticlib",
            "-o",
            other,
            "-",
            stdin=OTHER_RUST_LIBRARY,
        )
        (folder / "main.c").write_text(USER_OF_BOTH)
        for archives in ([other, ours], [ours, other]):
            flags = ["-I", prefix() / "include", *archives, "-lpthread", "-ldl", "-lm"]
            run(CC, "main.c", *flags, cwd=folder)
            run(folder / "a.out")

    def test_cmake_package(self):
        folder, cmake = new_folder(), STOCK / "bin/cmake"
        (folder / "CMakeLists.txt").write_text(CMAKE_LISTS)
        options = [f"-DCMAKE_PREFIX_PATH={prefix()}", f"-DTOUR={EXAMPLES}/tour.c"]
        run(cmake, "-B", "build", *options, cwd=folder)
        run(cmake, "--build", "build", cwd=folder)
        run(cmake, "--install", "build", "--prefix", folder, cwd=folder)
        self.assert_tour_runs(folder / "bin/shared", prefix())
        self.assert_tour_runs(folder / "bin/static", None)

        (folder / "CMakeLists.txt").write_text(CMAKE_LISTS.replace("1.44", "1.53"))
        refused = attempt(cmake, "-B", "newer", *options, cwd=folder)
        self.assertIn("version: 1.52.1", refused.stderr)
