"""Certificates for servers on loopback."""

from pathlib import Path

from tools.processes import LOOPBACK
from tools.programs import run


def self_signed(folder: Path) -> tuple[Path, Path]:
    """Return a certificate for 127.0.0.1 that is its own authority, and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
    names = ["-subj", "/CN=alfred", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    run(*command, *names, "-keyout", key, "-out", certificate)
    return certificate, key
