"""Finds the programs that development needs, and fetches those kept in the user's cache."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tools.processes import LaunchError

KAFKA_VERSION = "4.1.1"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "alfred"
CONDA_PACKAGES = {
    "weed": "seaweedfs",
    "docker-compose": "docker-compose",
    "kubectl": "kubernetes-client",
}

_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>alfred</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
"""


def system_program(name: str) -> Path:
    """Debian keeps PostgreSQL's programs and PgBouncer off a user's PATH."""
    versions = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    if found := (versions[-1] if versions else shutil.which(name, path=path)):
        return Path(found)
    raise LaunchError(f"{name} is not installed. On Debian, run tools/system-packages.sh.")


def kafka_jars() -> Path:
    """The broker's jars, from Maven Central."""
    folder = CACHE / f"kafka-{KAFKA_VERSION}"
    with _cache_lock():
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                Path(scratch, "pom.xml").write_text(_POM)
                goal = ["dependency:copy-dependencies", "-DoutputDirectory=jars"]
                run(system_program("mvn"), "-q", "-B", *goal, cwd=scratch)
                Path(scratch, "jars").rename(folder)
    return folder


def conda_program(name: str, package: str | None = None) -> Path:
    """Return the program from the PATH, else from its package on conda-forge."""
    if found := shutil.which(name):
        return Path(found)
    prefix = CACHE / "programs"
    with _cache_lock():
        if not (prefix / "bin" / name).exists():
            if not shutil.which("micromamba"):
                raise LaunchError(f"Put {name} on the PATH, or micromamba, which then installs it.")
            verb = "install" if (prefix / "conda-meta").exists() else "create"
            package = package or CONDA_PACKAGES[name]
            run("micromamba", verb, "-qy", "-p", prefix, "-c", "conda-forge", package)
    return prefix / "bin" / name


def python_environment(pins: Path) -> Path:
    """Return a virtual environment that holds exactly the packages pinned in this file."""
    identity = hashlib.sha256(pins.read_bytes() + sys.version.encode()).hexdigest()
    folder = CACHE / f"{pins.stem}-{identity[:8]}"
    with _cache_lock():
        if not (folder / "installed").exists():
            uv = (sys.executable, "-m", "uv", "-q")
            run(*uv, "venv", "--clear", "--python", sys.executable, folder)
            run(*uv, "pip", "sync", "--python", folder, "--compile-bytecode", pins)
            (folder / "installed").touch()
    return folder


def run(
    *command: str | Path,
    cwd: str | Path | None = None,
    user: str | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    done = subprocess.run(command, cwd=cwd, user=user, env=env, capture_output=True, text=True)
    if done.returncode:
        raise LaunchError(f"{Path(command[0]).name} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@contextmanager
def _cache_lock() -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


if __name__ == "__main__":
    try:
        print(kafka_jars(), *map(conda_program, CONDA_PACKAGES), sep="\n")
    except LaunchError as error:
        sys.exit(str(error))
