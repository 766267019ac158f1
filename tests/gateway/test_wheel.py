import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def clone(tmp_path):
    """The gateway as git has it: no bundle and no node_modules."""
    folder = tmp_path / "clone"
    ignored = shutil.ignore_patterns("node_modules", "static", "__pycache__")
    shutil.copytree(ROOT / "services/gateway", folder / "services/gateway", ignore=ignored)
    for name in ("pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def build(clone, **env):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    done = subprocess.run(command, cwd=clone, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (wheel,) = (clone / "dist").glob("*.whl")
    return zipfile.ZipFile(wheel).namelist(), done.stderr


def test_a_wheel_holds_the_web_app_and_leaves_the_checkout_alone(clone):
    names, _ = build(clone)
    assert "alfred_gateway/static/index.html" in names
    assert any(name.startswith("alfred_gateway/static/assets/index-") for name in names)
    assert not (clone / "services/gateway/web/node_modules").exists()


def test_without_node_a_wheel_is_built_with_a_warning(clone, tmp_path):
    names, warnings = build(clone, PATH=str(tmp_path))
    assert "alfred_gateway/service.py" in names and "Node.js" in warnings
    assert not [name for name in names if "static" in name]
