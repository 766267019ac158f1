"""nginx with `deploy/nginx.conf`, on a self-signed certificate.

It comes from conda-forge, because Debian's package starts a server on port 80 of all addresses.
"""

import grp
import pwd
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.certificates import self_signed
from tools.infra import Server
from tools.processes import LOOPBACK, LaunchError, Process, free_port, listens
from tools.programs import conda_program

SITE = Path(__file__).parents[2] / "deploy" / "nginx.conf"
_MAIN = """\
daemon off;
user nobody {group};
pid {folder}/nginx.pid;
events {{}}
http {{
access_log off;
{temporary_folders}
{site}
}}
"""
_SPOOLING_MODULES = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def install() -> Path:
    return conda_program("nginx", "nginx")


class Nginx(Server):
    """A proxy for the gateway that will listen on `gateway_port`."""

    def __init__(self) -> None:
        super().__init__()
        self.gateway_port = free_port()

    def _prepare(self) -> Process:
        self.certificate, _ = self_signed(self.folder)
        site = SITE.read_text()
        for shipped, ours in {
            "127.0.0.1:8080": f"{LOOPBACK}:{self.gateway_port}",
            "listen 443": f"listen {LOOPBACK}:{self.port}",
            "/etc/ssl/alfred": str(self.folder),
        }.items():
            if shipped not in site:
                raise LaunchError(f"{SITE} no longer has {shipped!r}.")
            site = site.replace(shipped, ours)
        folders = (f"{name}_temp_path {self.folder}/{name};" for name in _SPOOLING_MODULES)
        self.folder.chmod(0o755)  # Started by root, its workers run as nobody.
        config = self.folder / "nginx.conf"
        config.write_text(
            _MAIN.format(
                folder=self.folder,
                group=grp.getgrgid(pwd.getpwnam("nobody").pw_gid).gr_name,
                temporary_folders="\n".join(folders),
                site=site,
            )
        )
        return Process([install(), "-e", "stderr", "-c", config], self.folder / "nginx.log")

    def _ready(self) -> bool:
        return listens(self.port)


@contextmanager
def for_tests() -> Iterator[dict[str, str]]:
    with Nginx() as server:
        yield {
            "ALFRED_TEST_NGINX": f"https://{LOOPBACK}:{server.port}",
            "ALFRED_TEST_NGINX_CA": str(server.certificate),
            "ALFRED_TEST_NGINX_GATEWAY_PORT": str(server.gateway_port),
        }
