"""Dovecot from Debian: IMAP over TLS or STARTTLS. Any user name signs in with the one password."""

import grp
import os
import pwd
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.certificates import self_signed
from tools.infra import Server
from tools.processes import LOOPBACK, LaunchError, Process, free_port, listens

_CONFIG = """\
protocols = imap
listen = {host}
base_dir = {folder}/run
state_dir = {folder}/state
log_path = /dev/stderr
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
ssl = required
ssl_cert = <{folder}/certificate.pem
ssl_key = <{folder}/key.pem
# With this passdb, an XOAUTH2 token is right if it equals the password.
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:{folder}/mail/%u
mail_fsync = never
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


def install() -> str:
    if program := shutil.which("dovecot", path="/usr/sbin:/usr/local/sbin"):
        return program
    raise LaunchError("Dovecot is missing. Run tools/system-packages.sh.")


class Dovecot(Server):
    def __init__(self) -> None:
        super().__init__()
        self.password = secrets.token_hex(12)
        self.starttls_port = free_port()

    def _prepare(self) -> Process:
        # Dovecot keeps no mail as root.
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        names = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        config = self.folder / "dovecot.conf"
        where = {"host": LOOPBACK, "port": self.port, "folder": self.folder}
        where["starttls_port"] = self.starttls_port
        config.write_text(_CONFIG.format(password=self.password, **where, **names))
        self.certificate, _ = self_signed(self.folder)
        self.folder.chmod(0o755)
        (mail := Path(self.folder, "mail")).mkdir()
        os.chown(mail, user.pw_uid, user.pw_gid)
        return Process([install(), "-F", "-c", config], self.folder / "dovecot.log")

    def store(self, user: str, mails: Iterable[bytes]) -> None:
        """Write mails straight into the INBOX of a user who has not signed in yet."""
        owner = Path(self.folder, "mail").stat()
        home = Path(self.folder, "mail", user)
        for name in ("cur", "new", "tmp"):
            (home / name).mkdir(parents=True)
        for number, mail in enumerate(mails):
            (home / "new" / f"{number}.stored").write_bytes(mail)
        for path in (home, *home.rglob("*")):
            os.chown(path, owner.st_uid, owner.st_gid)

    def _ready(self) -> bool:
        return listens(self.port)


@contextmanager
def for_tests() -> Iterator[dict[str, str]]:
    with Dovecot() as server:
        yield {
            "ALFRED_TEST_DOVECOT": f"{LOOPBACK}:{server.port}",
            "ALFRED_TEST_DOVECOT_STARTTLS_PORT": str(server.starttls_port),
            "ALFRED_TEST_DOVECOT_PASSWORD": server.password,
            "ALFRED_TEST_DOVECOT_CA": str(server.certificate),
        }
