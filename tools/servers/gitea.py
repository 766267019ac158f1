"""Gitea on SQLite, offline, with one administrator and a token for them."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.infra import Server
from tools.processes import LOOPBACK, Process, listens
from tools.programs import conda_program, run

USER = "alfred"

_CONFIG = """\
[server]
HTTP_ADDR = {host}
HTTP_PORT = {port}
ROOT_URL = http://{host}:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


def install() -> Path:
    return conda_program("gitea", "gitea=1.25")


class Gitea(Server):
    token: str

    def __init__(self) -> None:
        super().__init__()
        self.url = f"http://{LOOPBACK}:{self.port}"

    def _prepare(self) -> Process:
        config = self.folder / "app.ini"
        config.write_text(_CONFIG.format(host=LOOPBACK, port=self.port))
        program = install()
        # Gitea refuses to run as root, and another user may not read root's cache.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            program = Path(shutil.copy(program, self.folder))
            shutil.chown(self.folder, user)
            shutil.chown(config, user)
        env = {"PATH": os.defpath, "HOME": str(self.folder), "GITEA_WORK_DIR": str(self.folder)}

        def gitea(*arguments: str) -> str:
            return run(program, "-c", config, *arguments, cwd=self.folder, user=user, env=env)

        named = f"--username={USER}"
        account = (f"--password={secrets.token_hex(12)}", f"--email={USER}@example.com", "--admin")
        gitea("migrate")
        gitea("admin", "user", "create", named, *account, "--must-change-password=false")
        token = gitea("admin", "user", "generate-access-token", named, "--scopes=all", "--raw")
        self.token = token.split()[-1]
        log = self.folder / "gitea.log"
        return Process([program, "-c", config, "web"], log, env=env, user=user, cwd=self.folder)

    def _ready(self) -> bool:
        return listens(self.port)


@contextmanager
def for_tests() -> Iterator[dict[str, str]]:
    with Gitea() as server:
        yield {"ALFRED_TEST_GITEA": server.url, "ALFRED_TEST_GITEA_TOKEN": server.token}
