"""python uvloop_rows.py WORKLOAD SECONDS"""

import asyncio
import importlib
import json
import random
import socket
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable

#: Does some operations, and returns how many.
Step = Callable[[], Awaitable[int]]
MESSAGE = b"x" * 64


async def timers() -> Step:
    """Timeouts that are set and then cancelled, as most are."""
    loop = asyncio.get_running_loop()
    random.seed(1)
    delays = [random.uniform(1, 60) for _ in range(1000)]

    async def step() -> int:
        for timer in [loop.call_later(delay, sys.exit, 1) for delay in delays]:
            timer.cancel()
        await asyncio.sleep(0)
        return len(delays)

    return step


async def executor() -> Step:
    return lambda: asyncio.get_running_loop().run_in_executor(None, int, "1")


async def echo(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while message := await reader.read(len(MESSAGE)):
        writer.write(message)


def asking(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Step:
    async def step() -> int:
        writer.write(MESSAGE)
        await reader.readexactly(len(MESSAGE))
        return 1

    return step


async def tcp_echo() -> Step:
    server = await asyncio.start_server(echo, "127.0.0.1", 0)
    return asking(*await asyncio.open_connection(*server.sockets[0].getsockname()))


def start_echo_process() -> socket.socket:
    ours, theirs = socket.socketpair()
    with theirs:
        subprocess.Popen([sys.executable, __file__, "--echo"], stdin=theirs.fileno())
    return ours


async def round_trip() -> Step:
    """With another process, whose CPU is not counted. uvloop writes without libuv."""
    step = asking(*await asyncio.open_connection(sock=start_echo_process()))
    await step()
    return step


async def echo_standard_input() -> None:
    await echo(*await asyncio.open_connection(sock=socket.socket(fileno=0)))


async def measure(step: Step, seconds: float) -> dict[str, int]:
    operations = 0
    cpu, wall = time.process_time_ns(), time.monotonic_ns()
    while time.monotonic_ns() < wall + seconds * 1e9:
        operations += await step()
    return {
        "operations": operations,
        "wall_ns": time.monotonic_ns() - wall,
        "cpu_ns": time.process_time_ns() - cpu,
    }


async def main(workload: str, seconds: float) -> None:
    workloads = {
        "timers": timers,
        "executor": executor,
        "tcp-echo": tcp_echo,
        "round-trip": round_trip,
    }
    step = await workloads[workload]()
    await measure(step, seconds / 5)
    print(json.dumps(await measure(step, seconds)))


if __name__ == "__main__":
    # By name, so that checking this file's types does not need uvloop installed.
    run = importlib.import_module("uvloop").run
    run(
        echo_standard_input()
        if sys.argv[1] == "--echo"
        else main(sys.argv[1], float(sys.argv[2]))
    )
