"""The same four examples behave the same in each language."""

import functools
import hashlib
import random
import signal
import socket
import struct
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from tests.install.support import (
    CXX,
    EXAMPLES,
    STOCK,
    WARNINGS,
    attempt,
    environment,
    lua_path,
    new_folder,
    pkg_config,
    prefix,
    python_with_uvite,
    run,
)

PAYLOAD = random.Random(1).randbytes(2_000_000).hex()


def echoed(port):
    """Sends more than the kernel buffers, while reading it back."""

    def send():
        client.sendall(PAYLOAD.encode())
        client.shutdown(socket.SHUT_WR)

    with connect(port) as client, ThreadPoolExecutor() as sender:
        sender.submit(send)
        return client.makefile().read()


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=60)


class Examples:
    """A subclass says in `command` how to start an example."""

    def settings(self):
        return {"UVITE_PREFIX": prefix(), "LUA_PATH": lua_path()}

    def output(self, name, *arguments, stdin=""):
        result = attempt(
            *self.command(name), *arguments, stdin=stdin, **self.settings()
        )
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_timers_and_an_error_in_a_callback(self):
        expected = "tick 1\ntick 2\ntick 3\ncaught: enough\nclosed\n"
        self.assertEqual(self.output("timers"), expected)

    def test_watch_stdin(self):
        expected = f"read {len(PAYLOAD)} bytes\n"
        self.assertEqual(self.output("watch_stdin", stdin=PAYLOAD), expected)

    def test_read_file(self):
        file = new_folder() / "ünusual name"
        file.write_text(PAYLOAD)
        self.assertTrue(self.output("read_file", file) == PAYLOAD)

    def test_read_a_missing_file(self):
        result = attempt(*self.command("read_file"), "missing", **self.settings())
        self.assertEqual(result.returncode, 1)
        self.assertIn("no such file or directory", result.stderr)

    def test_echo_server_until_ctrl_c(self):
        with subprocess.Popen(
            self.command("echo_server"),
            env=environment(self.settings()),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as server:
            try:
                self.talk_to(server)
            finally:
                server.kill()

    def talk_to(self, server):
        port = int(server.stdout.readline().removeprefix("listening on port "))
        with connect(port) as resetting:
            abort_on_close = struct.pack("ii", 1, 0)
            resetting.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, abort_on_close)
            resetting.sendall(b"gone")
        with connect(port) as staying, ThreadPoolExecutor() as clients:
            self.assertTrue(
                all(it == PAYLOAD for it in clients.map(echoed, [port] * 3))
            )
            server.send_signal(signal.SIGINT)
            self.assertEqual(server.communicate(timeout=60)[0], "interrupted\nclosed\n")
            self.assertEqual(server.returncode, 0)
            self.assertEqual(staying.recv(1), b"")


class Cffi(Examples, unittest.TestCase):
    def command(self, name):
        return [python_with_uvite(), "-B", EXAMPLES / f"python-cffi/{name}.py"]

    def test_worker(self):
        expected = "ONE\nTWO\nexited with 0\n250 microseconds later\n"
        self.assertEqual(self.output("worker"), expected)

    def test_pool_work(self):
        expected = [
            f"{word} {hashlib.pbkdf2_hmac('sha256', word.encode(), b'salt', 10_000).hex()}"
            for word in ("one", "two")
        ]
        self.assertEqual(sorted(self.output("pool_work").splitlines()), expected)


class Ctypes(Examples, unittest.TestCase):
    def command(self, name):
        without_packages = [STOCK / "bin/python", "-B", "-S"]
        return [*without_packages, EXAMPLES / f"python-ctypes/{name}.py"]


class LuaJit(Examples, unittest.TestCase):
    def command(self, name):
        return [STOCK / "bin/luajit", EXAMPLES / f"luajit/{name}.lua"]

    def test_pump(self):
        report = f"\npumped {len(PAYLOAD)} bytes\ntick\nmicrotask\nimmediate\n"
        self.assertTrue(self.output("pump", stdin=PAYLOAD) == PAYLOAD + report)

    def test_hello(self):
        self.assertEqual(self.output("hello"), "hello from a timer\n")


class Cpp(Examples, unittest.TestCase):
    @staticmethod
    @functools.cache
    def command(name):
        program = new_folder() / name
        flags = pkg_config("--cflags", "--libs", "libuv", under=prefix())
        source = EXAMPLES / f"cpp/{name}.cpp"
        run(CXX, "-std=c++17", *WARNINGS, source, "-o", program, *flags)
        return [program]
