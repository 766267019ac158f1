"""The shop's SQLite database: a table for each kind of record, stored as the API shows it."""

import json
import sqlite3
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, get_args

Kind = Literal["customers", "orders", "tickets", "refunds", "supplier_invoices", "sales_orders"]
Row = dict[str, Any]

_CUSTOMERS = [
    ("Café Morgenrot", "hallo@morgenrot.example", "Leipzig"),
    ("Hotel Seeblick", "einkauf@seeblick.example", "Konstanz"),
    ("Buchladen am Markt", "info@buchladen.example", "Münster"),
    ("Northwind Studio", "office@northwind.example", "Hamburg"),
]
# Customer, days after last week's Monday, status, total. The unpaid orders of that week are late in
# it, and the largest is on its Sunday, so it is also the largest of the past seven days.
_ORDERS = [
    (1, -20, "paid", 129.0),
    (3, -12, "unpaid", 2100.0),
    (2, -5, "paid", 640.5),
    (4, 1, "paid", 1890.0),
    (1, 3, "unpaid", 249.9),
    (3, 4, "paid", 75.2),
    (4, 5, "unpaid", 89.0),
    (2, 6, "unpaid", 1480.0),
    (1, 7, "paid", 310.0),
]


class Store:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._connection = sqlite3.connect(path, check_same_thread=False)
        self._connection.execute("PRAGMA journal_mode=WAL")
        self._connection.execute("PRAGMA synchronous=NORMAL")
        for kind in get_args(Kind):
            self._connection.execute(
                f"CREATE TABLE IF NOT EXISTS {kind} (id INTEGER PRIMARY KEY, record TEXT NOT NULL)"
            )
        if not self.all("customers"):
            self._add_samples(datetime.now(UTC).date())

    def all(self, kind: Kind) -> list[Row]:
        rows = self._connection.execute(f"SELECT id, record FROM {kind} ORDER BY id")
        return [{"id": number, **json.loads(record)} for number, record in rows]

    def get(self, kind: Kind, number: int) -> Row | None:
        # As text, since a number from a URL can be too large for SQLite.
        query = self._connection.execute(f"SELECT record FROM {kind} WHERE id = ?", [str(number)])
        return next(({"id": number, **json.loads(record)} for (record,) in query), None)

    def save(self, kind: Kind, row: Row) -> Row:
        """Add the row or, if it has an id, replace it."""
        record = json.dumps({key: value for key, value in row.items() if key != "id"})
        with self._connection as connection:
            cursor = connection.execute(
                f"REPLACE INTO {kind} VALUES (?, ?)", [row.get("id"), record]
            )
        return {"id": cursor.lastrowid, **row}

    def close(self) -> None:
        self._connection.close()

    def _add_samples(self, today: date) -> None:
        monday = today - timedelta(today.weekday() + 7)
        for name, email, city in _CUSTOMERS:
            self.save("customers", {"name": name, "email": email, "city": city})
        for number, (customer, day, status, total) in enumerate(_ORDERS, 1001):
            order = {
                "id": number,
                "customerId": customer,
                "customerName": _CUSTOMERS[customer - 1][0],
                "orderDate": (monday + timedelta(day)).isoformat(),
                "status": status,
                "total": total,
                "currency": "EUR",
            }
            self.save("orders", order)
        ticket = {"subject": "Parcel arrived damaged", "orderId": 1003, "priority": "normal"}
        self.save("tickets", {**ticket, "description": None, "status": "open"})
