"""The README and docs/ describe the product as it is."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from alfred.main import build_app
from alfred_shared.config.settings import Settings
from examples.invoices import make_invoice, text_pdf

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def shell(script, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | variables | {"PATH": path}
    return subprocess.run(script, shell=True, cwd=folder, env=env, capture_output=True, text=True)


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


@each_page
def test_every_command_and_option_shown_exists(page):
    root = get_command(build_app())
    for line in re.findall(r"(?:^|`|\$\()alfred ([a-z][^`#|\n]*)", page.read_text(), re.MULTILINE):
        command = root
        for word in line.split():
            if hasattr(command, "commands") and re.fullmatch("[a-z][a-z-]*", word):
                command = command.commands[word]
        known = {name for p in command.params for name in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r"(?<=[ \[])--[a-z-]+", line)) <= known | {"--help"}, line


def test_every_setting_is_explained():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in Settings.model_fields if f"ALFRED_{name.upper()}" not in manual] == []


def test_the_demo_books_an_invoice():
    demo = [sys.executable, "-m", "examples.demo"]
    narrow = os.environ | {"COLUMNS": "80"}
    terminal = {"TTY_COMPATIBLE": "1", "TERM": "xterm"}
    shown = subprocess.check_output(demo, cwd=ROOT, env=narrow | terminal, text=True)
    shown = re.sub(r"\x1b\[[\d;]*m", "", shown)
    assert max(map(len, shown.splitlines())) <= 80
    assert "/line_items/*/description" in shown
    assert shown.count('"invoiceNumber"') == 1
    assert re.search("Read.*Mapped.*Sent: POST.*succeeded.*in the shop: 1", shown, re.DOTALL)


def test_the_version_is_the_changelogs_latest(run_alfred):
    release = re.search(r"^## (\d\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    ran = run_alfred("--version")
    assert (ran.code, ran.stdout) == (0, f"alfred {release}\n")


def test_the_readmes_example_waits_and_is_booked_on_approval(shop, run_alfred, tmp_path):
    (example,) = re.findall(r"^alfred run .*", (ROOT / "README.md").read_text(), re.MULTILINE)
    (tmp_path / "invoice.pdf").write_bytes(text_pdf(make_invoice(5)))
    (tmp_path / "openapi.yaml").write_bytes(shop.spec.read_bytes())
    token = {"ALFRED_API_TOKEN": shop.token}
    waiting = shell(example.replace("https://erp.example", shop.url), tmp_path, **token)
    assert (waiting.returncode, shop.rows("supplier_invoices")) == (3, [])
    (advice,) = re.findall(r"alfred (approve .*)", waiting.stdout)
    assert run_alfred(*advice.split(), env=token).code == 0
    assert len(shop.rows("supplier_invoices")) == 1


async def test_the_http_example_books_an_invoice(shop, agentdesk, tmp_path):
    page = (ROOT / "docs/http-api.md").read_text()
    (example,) = re.findall(r"```sh\n(auth=.*?)```", page, re.DOTALL)
    desk = await agentdesk()
    await desk.user("ada")
    (tmp_path / "invoice.pdf").write_bytes(text_pdf(make_invoice(5)))
    *setting_up, submitting, approving = re.split(r"\n(?=curl)", example)
    script = "\n".join(setting_up).replace("http://127.0.0.1:8080", desk.url)

    waiting = await asyncio.to_thread(shell, f"{script}\n{submitting}", tmp_path)
    approving = approving.replace("HASH FROM THE RESULT", json.loads(waiting.stdout)["plan_hash"])
    done = await asyncio.to_thread(shell, f"{script}\n{approving}", tmp_path)
    assert json.loads(done.stdout)["status"] == "succeeded"
    assert len(shop.rows("supplier_invoices")) == 1


def test_the_walkthrough_names_files_that_exist():
    text = (ROOT / "docs/walkthrough.md").read_text()
    paths = re.findall(
        r"`(operator|extractor|mapper|reviewer|executor|gateway|shared|cli)/([\w/.]+)`", text
    )
    roots = {"shared": "shared/alfred_shared", "cli": "cli"}
    named = [ROOT / roots.get(top, f"services/{top}/alfred_{top}") / rest for top, rest in paths]
    missing = [path for path in named if not path.exists() and path.name != "alfred_shared"]
    assert (len(named) > 20, missing) == (True, [])
