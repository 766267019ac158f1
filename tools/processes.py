"""Child processes that never outlive their parent, even one that is killed."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"
_LOG_TAIL = 3000
_handed_out: set[int] = set()

# Waits for its input to close, which the kernel does when the parent dies, however it dies.
_WATCHDOG = 'read _ || kill -s "$1" -- "-$2" 2>/dev/null'


class LaunchError(Exception):
    """A program is missing or did not come up. The message says what to do."""


class Process:
    """A program in a process group of its own, restartable, with its output appended to `log`."""

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        *,
        env: Mapping[str, str] | None = None,
        user: str | None = None,
        cwd: Path | None = None,
        stop_signal: signal.Signals = signal.SIGTERM,
        kill_signal: signal.Signals = signal.SIGKILL,
    ) -> None:
        self.command = [str(part) for part in command]
        self.log = log
        self._env = env
        self._user = user
        self._cwd = cwd
        self._stop_signal = stop_signal
        self._kill_signal = kill_signal
        self._child: subprocess.Popen[bytes] | None = None
        self._watchdog: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self._child, "not started"
        return self._child.pid

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def start(self) -> None:
        self.kill()
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self._env,
                user=self._user,
                cwd=self._cwd,
                start_new_session=True,
            )
        name = self._kill_signal.name.removeprefix("SIG")
        self._watchdog = subprocess.Popen(
            ["sh", "-c", _WATCHDOG, "watchdog", name, str(self.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def wait_until(self, ready: Callable[[], bool], seconds: float = 180) -> None:
        deadline = time.monotonic() + seconds
        while not ready():
            if not self.running or time.monotonic() > deadline:
                tail = self.log.read_text(errors="replace")[-_LOG_TAIL:]
                raise LaunchError(f"{self.log.stem} did not come up. Its log ends:\n{tail}")
            time.sleep(0.05)

    def send(self, number: signal.Signals) -> None:
        """For example SIGSTOP and SIGCONT, to freeze and thaw it."""
        if self.running:
            os.kill(self.pid, number)

    def stop(self, seconds: float = 30) -> None:
        """Ask it to end, and kill it if it does not."""
        if self._child and self.running:
            self.send(self._stop_signal)
            self.send(signal.SIGCONT)
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(seconds)
        self.kill()

    def kill(self) -> None:
        """End it at once, with its children."""
        if self._child and self._watchdog:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, self._kill_signal)
            self._child.wait()
            self._watchdog.communicate(b"\n")
            self._watchdog = None


def free_port() -> int:
    while True:
        with socket.socket() as probe:
            probe.bind((LOOPBACK, 0))
            port: int = probe.getsockname()[1]
        if port not in _handed_out:
            _handed_out.add(port)
            return port


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def exit_on_signals() -> None:
    """Turn Ctrl-C, SIGTERM and a closed terminal into a normal exit, so that clean-up runs."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))


def print_variables(variables: Mapping[str, str]) -> None:
    import shlex

    lines = (f"export {name}={shlex.quote(value)}" for name, value in variables.items())
    print("\n".join(lines), flush=True)
