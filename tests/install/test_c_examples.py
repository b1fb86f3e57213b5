"""The examples of uvite.h, built against an installation and used over loopback."""

import os
import random
import re
import resource
import select
import signal
import socket
import struct
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.install.support import (
    CC,
    EXAMPLES,
    WARNINGS,
    new_folder,
    pkg_config,
    prefix,
    run,
)

REQUEST = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
RESPONSE = re.compile(rb"HTTP/1.1 200 OK\r\nContent-Length: 12\r\n\r\nworker +(\d+)\n")
RESPONSE_SIZE = 51


def built(name):
    program = new_folder() / name
    flags = pkg_config("--cflags", "--libs", "libuv", under=prefix())
    run(CC, "-O2", *WARNINGS, EXAMPLES / f"c/{name}.c", "-o", program, *flags)
    return program


def read(connection, size=-1):
    with connection.makefile("rb") as file:
        return file.read(size)


def flood(connection, block):
    """Sends the block again and again until the peer stops reading. Returns how much."""
    sent = 0
    while select.select([], [connection], [], 0.5)[1]:
        sent += connection.send(block[sent % len(block) :])
        assert sent < 1 << 28, "the peer reads without limit"
    return sent


def peak_memory(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) << 10


class Examples(unittest.TestCase):
    def start(self, name, *arguments):
        self.server = self.enterContext(
            subprocess.Popen(
                [built(name), *arguments], stdout=subprocess.PIPE, text=True
            )
        )
        self.addCleanup(self.server.kill)
        self.port = int(self.expect(r"listening on port (\d+)")[1])

    def expect(self, pattern):
        line = self.server.stdout.readline()
        self.assertRegex(line, f"^{pattern}$")
        return re.match(pattern, line)

    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), 60))

    def expect_stopped(self):
        self.expect("stopped")
        self.assertEqual(self.server.wait(60), 0)

    def test_order(self):
        self.assertEqual(run(built("order")), "1 9 4 3 2 5 7 8 6\n")

    def test_cpu_workers(self):
        found = re.fullmatch(
            r"348513 primes below 5000000\nthe loop kept (\d+) of (\d+) beats\n",
            run(built("cpu_workers")),
        )
        self.assertTrue(0 < int(found[1]) <= int(found[2]))

    def test_http_server_holds_10000_connections_and_stops_gracefully(self):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if most < 12_000:
            self.skipTest(f"only {most} descriptors are allowed")
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self.start("http_server")
        workers = int(self.expect(r"(\d+) workers")[1])
        clients = [self.connect() for _ in range(10_000)]
        for client in clients:
            client.sendall(REQUEST)
        answers = {RESPONSE.fullmatch(read(it, RESPONSE_SIZE))[1] for it in clients}
        self.assertEqual(len(answers), workers)

        for client in clients[:100]:
            client.sendall(REQUEST[:10])
        self.server.send_signal(signal.SIGTERM)
        self.expect("stopping")
        self.assertEqual({read(client) for client in clients[100:]}, {b""})
        self.assertRaises(ConnectionRefusedError, self.connect)
        for client in clients[:100]:
            client.sendall(REQUEST[10:])
            self.assertTrue(RESPONSE.fullmatch(read(client)))
        self.expect_stopped()

    def test_http_server_makes_a_client_that_does_not_listen_wait(self):
        self.start("http_server")
        client = self.connect()
        requests = flood(client, REQUEST * 1000) // len(REQUEST)
        self.assertLess(peak_memory(self.server), 16 << 20)
        client.shutdown(socket.SHUT_WR)
        self.assertEqual(len(read(client)), requests * RESPONSE_SIZE)

    def test_cluster_replaces_members_that_die(self):
        self.start("cluster")
        first = {int(self.expect(r"started (\d+)")[1]) for _ in range(2)}
        self.assertIn(int(read(self.connect())), first)
        second = set()
        for member in first:
            os.kill(member, signal.SIGKILL)
            self.expect(f"lost {member}")
            waiting = self.connect()
            second.add(int(self.expect(r"started (\d+)")[1]))
            self.assertIn(int(read(waiting)), (first | second) - {member})
        self.assertIn(int(read(self.connect())), second)
        self.server.send_signal(signal.SIGTERM)
        self.expect_stopped()
        for member in second:
            self.assertRaises(ProcessLookupError, os.kill, member, 0)

    def through_proxy(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.start("proxy", str(listener.getsockname()[1]))
        client = self.connect()
        target = self.enterContext(listener.accept()[0])
        target.settimeout(60)
        return client, target

    def test_proxy_with_a_slow_reader(self):
        client, target = self.through_proxy()
        client.sendall(b"request")
        client.shutdown(socket.SHUT_WR)
        self.assertEqual(read(target), b"request")
        block = random.Random(1).randbytes(1_000_003)
        whole = block * 64
        sent = flood(target, block)
        with ThreadPoolExecutor() as reader:
            received = reader.submit(read, client)
            target.sendall(whole[sent:])
            target.close()
            self.assertTrue(received.result() == whole)
        self.expect(f"7 bytes up, {len(whole)} down")
        self.assertLess(peak_memory(self.server), 16 << 20)

    def test_proxy_passes_a_reset_on(self):
        client, target = self.through_proxy()
        client.sendall(b"x")
        self.assertEqual(target.recv(1), b"x")
        target.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        target.close()
        self.assertRaises(ConnectionResetError, client.recv, 1)
        self.expect("1 bytes up, 0 down")
