"""python on_uvloop.py SCENARIO"""

import asyncio
import importlib
import os
import random
import signal
import sys
from asyncio.subprocess import PIPE


async def tcp() -> None:
    async def echo(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
        writer.close()

    async def client(seed: int) -> None:
        content = random.Random(seed).randbytes(1 + seed * 50_000)
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(content)
        writer.write_eof()
        assert await reader.read() == content
        writer.close()
        await writer.wait_closed()

    async with await asyncio.start_server(echo, "127.0.0.1", 0) as server:
        await asyncio.gather(*map(client, range(40)))


async def preexec_fn() -> None:
    """uvloop runs it from a fork handler, which a spawn without fork would skip."""

    def set_mask() -> None:
        os.umask(0o123)

    child = await asyncio.create_subprocess_shell(
        "umask; cat; exit 4", stdin=PIPE, stdout=PIPE, preexec_fn=set_mask
    )
    output, _ = await child.communicate(b"input")
    assert (output, child.returncode) == (b"0123\ninput", 4), output
    assert os.umask(0o22) != 0o123, "it ran in the parent"


async def child_loop() -> None:
    child = await asyncio.create_subprocess_exec(
        sys.executable, __file__, "preexec_fn", stdout=PIPE
    )
    output, _ = await child.communicate()
    assert output == b"ok\n", output


async def signals_and_threads() -> None:
    loop = asyncio.get_running_loop()
    caught: asyncio.Queue[None] = asyncio.Queue()
    loop.add_signal_handler(signal.SIGUSR1, caught.put_nowait, None)
    for _ in range(200):
        await loop.run_in_executor(None, os.kill, os.getpid(), signal.SIGUSR1)
        await caught.get()
    assert caught.empty()


if __name__ == "__main__":
    # By name, so that checking this file's types does not need uvloop installed.
    importlib.import_module("uvloop").run(globals()[sys.argv[1]]())
    print("ok")
