"""AgentDesk with the demo shop: `python -m tools.agentdesk`. Its data is temporary."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from alfred_gateway.accounts import Accounts, new_password
from alfred_shared.config.settings import Settings, load_settings
from alfred_shared.errors import AlfredError
from alfred_shared.storage.database import open_database
from examples.invoices import make_invoice, text_pdf
from tools.processes import LOOPBACK, LaunchError, Process, exit_on_signals, free_port
from tools.stack import ROOT, Shop

WEB = ROOT / "services" / "gateway" / "web"
BUILT = ROOT / "services" / "gateway" / "alfred_gateway" / "static" / "index.html"
USER = "demo"
# An empty variable counts as unset, so the demo cannot reach a deployment that the shell names.
EMBEDDED = {"ALFRED_KAFKA": "", "ALFRED_DATABASE_URL": "", "ALFRED_BLOBS": ""}


def build_web_app() -> None:
    """Do nothing if the bundle is newer than its sources."""
    if _is_newer(BUILT, [*WEB.glob("*.*"), *(WEB / "src").rglob("*")]):
        return
    if not (npm := shutil.which("npm")):
        raise LaunchError("AgentDesk's web app is built with Node.js 20.19 or later. Install it.")
    steps = [["run", "build"]]
    if not _is_newer(WEB / "node_modules" / ".package-lock.json", [WEB / "package-lock.json"]):
        steps.insert(0, ["ci", "--include=dev", "--ignore-scripts", "--no-audit"])
    print("Building the web app...", file=sys.stderr)
    for step in steps:
        done = subprocess.run([npm, *step], cwd=WEB, capture_output=True, text=True)
        if done.returncode:
            raise LaunchError(f"npm {' '.join(step)} failed:\n{done.stdout}{done.stderr}")


def _is_newer(made: Path, sources: list[Path]) -> bool:
    return made.exists() and all(s.stat().st_mtime <= made.stat().st_mtime for s in sources)


async def _add_user(home: Path) -> str:
    password = new_password()
    async with open_database(Settings(home=home, database_url=None)) as database:
        await Accounts(database).add(USER, password, ["admin"])
    return password


def _usable_port(wanted: int) -> int:
    """Return `wanted` if it can be opened, and otherwise a free port."""
    try:
        with socket.create_server((LOOPBACK, wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        return free_port()


def main() -> None:
    exit_on_signals()
    settings = load_settings()
    build_web_app()
    with tempfile.TemporaryDirectory(prefix="alfred-desk-") as name, Shop(Path(name)) as shop:
        folder = Path(name)
        password = asyncio.run(_add_user(folder / "home"))
        sample = folder / "invoice.pdf"
        sample.write_bytes(text_pdf(make_invoice(1)))
        port = _usable_port(settings.port)
        own = {"ALFRED_HOME": f"{folder}/home", "ALFRED_HOST": LOOPBACK, "ALFRED_PORT": str(port)}
        env = os.environ | shop.env | EMBEDDED | own | {"ALFRED_LOG_LEVEL": "info"}
        alfred = Process([sys.executable, "-m", "alfred", "serve"], folder / "alfred.log", env=env)
        alfred.start()
        try:
            # Its own word, since whatever answers on the port may be another program.
            alfred.wait_until(lambda: "gateway_listening" in alfred.log.read_text())
            print(_welcome(port, password, sample, settings), flush=True)
            while alfred.running:
                time.sleep(1)
            raise LaunchError(f"Alfred ended. Its log:\n{alfred.log.read_text()[-3000:]}")
        finally:
            alfred.stop()


def _welcome(port: int, password: str, sample: Path, settings: Settings) -> str:
    question = (
        '"Show order 1008". With ALFRED_LLM and a key, Alfred also takes several steps'
        if settings.llm == "none"
        else '"Which orders from last week are still unpaid? Open a ticket for the largest."'
    )
    return (
        f"AgentDesk  http://{LOOPBACK}:{port}\n"
        f"Name       {USER}\n"
        f"Password   {password}\n\n"
        f'Attach {sample} and say "Record this supplier invoice".\n'
        f"Or ask {question}.\n"
        "Ctrl-C stops everything and drops its data."
    )


if __name__ == "__main__":
    try:
        main()
    except (LaunchError, AlfredError) as error:
        sys.exit(str(error))
