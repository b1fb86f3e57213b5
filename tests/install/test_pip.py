"""Each way to `pip install` gives a package with the library inside."""

import unittest

from tests.install.support import (
    EXAMPLES,
    ROOT,
    clone_url,
    new_folder,
    python_with,
    python_with_uvite,
    run,
)

LOADED_FILES = "import uvite; print(open('/proc/self/maps').read())"


class Pip(unittest.TestCase):
    def assert_works(self, python):
        hello = run(python, EXAMPLES / "python-cffi/hello.py")
        self.assertEqual(hello, "hello from a timer\n")
        self.assertIn("site-packages/uvite/libuv.so.1", run(python, "-c", LOADED_FILES))

    def test_from_the_checkout(self):
        self.assert_works(python_with_uvite())

    def test_from_a_wheel(self):
        folder = new_folder()
        run(python_with_uvite(), "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
        [wheel] = folder.glob("uvite-*-py3-none-linux_*.whl")
        self.assert_works(python_with(wheel))

    def test_from_a_git_url(self):
        self.assert_works(python_with(f"git+{clone_url()}"))
