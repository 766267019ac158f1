import subprocess
import sys

from tests.bus.rig import until
from tools.processes import free_port, listens
from tools.stack import ROOT

PARENT = """
import pathlib, sys
from tools.processes import Process
address = ("127.0.0.1", int(sys.argv[1]))
server = f"import socket, time; s = socket.create_server({address}); time.sleep(60)"
Process([sys.executable, "-c", server], pathlib.Path(sys.argv[2])).start()
sys.stdin.read()
"""


async def test_a_server_ends_when_its_launcher_is_killed(tmp_path):
    port = free_port()
    command = [sys.executable, "-c", PARENT, str(port), tmp_path / "log"]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE) as parent:
        await until(lambda: listens(port))
        parent.kill()
    await until(lambda: not listens(port), seconds=20)
    assert not listens(port)
