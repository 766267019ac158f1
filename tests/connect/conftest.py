import json

import pytest
from typer.testing import CliRunner

from alfred.commands.specs import app


@pytest.fixture
def init(tmp_path, monkeypatch):
    """Runs `alfred init` on a spec in this process, and returns its JSON record."""
    monkeypatch.chdir(tmp_path)

    def run(spec, *options, answers=None):
        (tmp_path / "spec.json").write_text(json.dumps(spec))
        given = [f"--set={key}={value}" for key, value in (answers or {}).items()]
        arguments = ["init", "spec.json", "--name=books", "--json", *options, *given]
        return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)

    return run
