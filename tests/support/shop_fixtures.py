"""The demo shop on a loopback port, with fresh sample data for each test."""

import socket
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@dataclass(frozen=True)
class Shop:
    url: str
    token: str
    database: Path
    config: Path = EXAMPLES / "alfred.yaml"
    spec: Path = EXAMPLES / "shop" / "openapi.json"

    @property
    def env(self):
        """What points Alfred at this shop. The fixture also sets these in the test's process."""
        return {"SHOP_URL": self.url, "SHOP_TOKEN": self.token, "ALFRED_CONFIG": str(self.config)}

    def rows(self, kind):
        """customers, orders, tickets, refunds or supplier_invoices, as the API shows them."""
        from examples.shop.store import Store

        store = Store(self.database)
        try:
            return store.all(kind)
        finally:
            store.close()


@pytest.fixture
def shop(tmp_path, monkeypatch, own_home):
    """Starts with one ticket and no refund or supplier invoice.

    Last week's unpaid orders are 1005, 1007 and 1008; the largest is 1008, of 1480.00 EUR.
    """
    import uvicorn

    from examples.shop.app import create_app

    # The socket listens already, so a request that comes before the server is up just waits.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        shop = Shop(url, "shop-token-for-tests", tmp_path / "shop.db")
        app = create_app(shop.database, shop.token)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        for name, value in shop.env.items():
            monkeypatch.setenv(name, value)
        yield shop
        server.should_exit = server.force_exit = True
        thread.join(10)
        app.state.store.close()
