"""Run the shop: `SHOP_TOKEN=... python -m examples.shop --port 8900 --database shop.db`."""

import argparse
import json
import os
from pathlib import Path

import uvicorn

from examples.shop.app import create_app, openapi


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.shop", description="The demo shop.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8900)
    parser.add_argument("--database", type=Path, default=Path("shop.db"))
    parser.add_argument("--print-spec", action="store_true", help="print openapi.json and exit")
    options = parser.parse_args()
    if options.print_spec:
        print(json.dumps(openapi(), indent=2))
        return
    if not (token := os.environ.get("SHOP_TOKEN", "").strip()):
        parser.error("set SHOP_TOKEN to the bearer token that callers must send")
    app = create_app(options.database, token)
    uvicorn.run(app, host=options.host, port=options.port, log_level="warning")


if __name__ == "__main__":
    main()
