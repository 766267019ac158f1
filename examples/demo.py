"""`make demo`: start the shop, book a sample invoice in it, and show what happened."""

import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from examples.invoices import make_invoice, text_pdf
from tools.processes import LOOPBACK, Process, free_port, listens

INTENT = "Record this supplier invoice"


def main() -> int:
    port, token = free_port(), secrets.token_urlsafe()
    url = f"http://{LOOPBACK}:{port}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        invoice = folder / "invoice.pdf"
        invoice.write_bytes(text_pdf(make_invoice(1, sender=0, rows=2)))
        # A deployment that the shell points at is left alone. A configured model is used.
        inherited = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith("ALFRED_") or key.startswith("ALFRED_LLM")
        }
        env = inherited | {
            "ALFRED_HOME": str(folder / "home"),
            "ALFRED_CONFIG": str(Path(__file__).with_name("alfred.yaml")),
            "SHOP_URL": url,
            "SHOP_TOKEN": token,
        }
        serve = ["-m", "examples.shop", "--port", str(port), "--database", str(folder / "shop.db")]
        shop = Process([sys.executable, *serve], folder / "shop.log", env=env)
        shop.start()
        try:
            shop.wait_until(lambda: listens(port))
            book = [sys.executable, "-m", "alfred", "run", INTENT, str(invoice), "--yes"]
            print(f'$ alfred run "{INTENT}" invoice.pdf --yes\n', flush=True)
            code = subprocess.run(book, env=env, check=False).returncode
            held = httpx.get(
                f"{url}/supplier-invoices",
                headers={"Authorization": f"Bearer {token}"},
                trust_env=False,
            )
            print(f"\nSupplier invoices in the shop: {len(held.raise_for_status().json())}")
        finally:
            shop.stop()
    return code


if __name__ == "__main__":
    sys.exit(main())
