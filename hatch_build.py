"""Builds AgentDesk's web app into the wheel, where Node.js is at hand."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WEB = "services/gateway/web"
STATIC = "services/gateway/alfred_gateway/static"
NPM_SECONDS = 600


class WebAppHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Never fails an install: without the app, the gateway says how to get it."""
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        if version == "editable":
            return
        for folder in (self._build(), Path(self.root, STATIC)):
            if folder and (folder / "index.html").exists():
                build_data["force_include"][str(folder)] = "alfred_gateway/static"
                return
        self.app.display_warning("Building Alfred without its web app, which needs Node.js 20.19+.")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _build(self) -> Path | None:
        """Works on a copy, so that a checkout's own node_modules and bundle are left alone."""
        npm, source = shutil.which("npm"), Path(self.root, WEB)
        if npm is None or not source.exists():
            return None
        web, built = Path(self._scratch.name, "web"), Path(self._scratch.name, "static")
        shutil.copytree(source, web, ignore=shutil.ignore_patterns("node_modules"))
        install = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--prefer-offline"]
        try:
            for arguments in (install, ["run", "build", "--", "--outDir", str(built)]):
                subprocess.run([npm, *arguments], cwd=web, check=True, timeout=NPM_SECONDS)
        except (OSError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"The web app could not be built: {error}")
            return None
        return built
