"""Types a manual page's blocks into a shell. ALFRED_TEST_BIN names another installation's `bin`."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language, replaced=None):
    """The page's code blocks in that language, with its made-up addresses replaced."""
    text = (DOCS / page).read_text()
    for made_up in replaced or ():
        assert made_up in text, made_up
    if replaced:
        pattern = "|".join(map(re.escape, sorted(replaced, key=len, reverse=True)))
        text = re.sub(pattern, lambda found: str(replaced[found[0]]), text)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.1)
    return found


class Terminal:
    """Exports last from one script to the next. Leaving it ends what was put in the background."""

    def __init__(self, folder, **variables):
        programs = os.environ.get("ALFRED_TEST_BIN", Path(sys.executable).parent)
        self.folder = folder
        self.env = os.environ | variables | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        self._groups = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for group in self._groups:
            with suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)

    def type(self, script):
        """Return what the script printed. Each of its commands must succeed."""
        output, exported = self.folder / f".output{len(self._groups)}", self.folder / ".exported"
        with output.open("w") as printed:
            shell = subprocess.Popen(
                ["bash", "-ec", f"{script}\nenv -0 > {exported}"],
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=printed,
                start_new_session=True,
            )
        self._groups.append(shell.pid)
        assert shell.wait(200) == 0, output.read_text()
        self.env = dict(pair.split("=", 1) for pair in exported.read_text().split("\0") if pair)
        return output.read_text()
