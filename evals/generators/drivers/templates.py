"""Fills a package's HTML template from `jobs.json`, and prints it with WeasyPrint.

Runs in the generators' environment: `python templates.py LAYOUT`. Nothing is fetched.
"""

import json
import sys
import sysconfig
from datetime import date
from decimal import Decimal
from pathlib import Path

from babel.numbers import format_currency
from jinja2 import ChainableUndefined, Environment
from weasyprint import HTML
from weasyprint.urls import URLFetcher

PACKAGES = Path(sysconfig.get_path("purelib"))


def source(name):
    return (PACKAGES / name).read_text("utf-8")


def fill(template, filters=None, **values):
    environment = Environment(undefined=ChainableUndefined)
    environment.filters.update(filters or {})
    html = environment.from_string(source(template)).render(values)
    local = URLFetcher(allowed_protocols=("file", "data"))
    return HTML(string=html, base_url=str(PACKAGES / template), url_fetcher=local)


def spaced(amount):
    return f"{Decimal(amount):,.2f}".replace(",", " ").replace(".", ",")


def billingyard(job):
    def party(who):
        vat_id = who["vat_id"] or None
        named = {"company": who["name"], "zip_code": who["postcode"], "city": who["town"]}
        return who | named | {"vat_id": vat_id, "company_id": who["vat_id"][2:]}

    def sums(row, rate):
        amounts = {"price": row["net"], "vat": row["tax"], "price_vat": row["total"]}
        return row | amounts | {"vat_rate": Decimal(rate) / 100, "unit": "ks"}

    issued = date.fromisoformat(job["issued"])
    invoice = {
        "invoice_number": job["number"],
        "sender": party(job["seller"]),
        "receiver": party(job["buyer"]),
        "bank_account": job["seller"]["iban"],
        "payment_method": "Převodem",
        "issue_date": issued,
        "supply_date": issued,
        "due_date": date.fromisoformat(job["due"]),
        "currency": job["symbol"],
        "invoice_lines": [sums(line, line["tax_rate"]) for line in job["lines"]],
    }
    return fill(
        "billingyard/templates/vat_invoice.html",
        {"price": spaced},
        invoice=invoice,
        vat_summary={row["rate"]: sums(row, row["rate"]) for row in job["rates"]},
        total_price=job["total"],
        qr_code=None,
    )


def brena(job):
    def party(who):
        lines = dict(zip(("address_line_1", "address_line_2"), who["address"], strict=True))
        return who | lines | {"nip": who["vat_id"], "bank_accounts": {job["currency"]: who["iban"]}}

    names = {"name": "description", "vat_stake": "tax_rate", "amount": "price"}
    sums = {"net": "net", "vat": "tax", "gross": "total"}
    shown = job["shown"]
    invoice = {
        "code": job["number"],
        "currency": job["currency"],
        "dates": {"issued": shown["issued"], "sold": shown["issued"], "due_to": shown["due"]},
        "positions": [line | renamed(line, names | sums) for line in job["lines"]],
        "total": renamed(job, sums),
    }
    return fill(
        "brena/invoice_templates/invoice.html",
        {"i18n": str, "currency": spaced},
        invoice=invoice,
        seller=party(job["seller"]),
        buyer=party(job["buyer"]),
    )


def gen_invoice(job):
    seller = job["seller"]
    bank = {
        "holder": seller["name"],
        "bank": "Harbour Bank",
        "account": seller["iban"] or "4410872",
    }
    lines = [line | {"total": line["net"], "units": ""} for line in job["lines"]]
    return fill(
        "gen_invoice/defaults/default.html",
        {"currency": lambda amount: money(job, amount)},
        css=source("gen_invoice/defaults/default.css"),
        invoice=True,
        number=job["number"],
        date=job["shown"]["issued"],
        payee=seller | {"identifier": seller["vat_id"], "bank": bank},
        payer=job["buyer"] | {"due": job["shown"]["due"] or "On receipt"},
        sections=[{"description": "", "lines": lines, "total": job["net"]}],
        tax=Decimal(job["tax"]),
        total=job["total"],
    )


def invoicepy(job):
    def party(who):
        names = {"first_line": "street", "city": "town", "post_code": "postcode"}
        return {
            "name": who["name"],
            "address": who | renamed(who, names),
            "extra_info": who["vat_id"] and f"VAT code: {who['vat_id']}",
            "payment_information": {"bank_name": "Harbour Bank", "iban": who["iban"]},
        }

    numbers = {"qty": "quantity", "price": "price", "total": "net"}
    sums = {"total_wo_tax": "net", "total_tax": "tax", "total_inc_tax": "total"}
    invoice = renamed(job, sums, Decimal) | {
        "name": job["number"],
        "create_date": job["issued"],
        "due_date": job["due"] or "",
        "company": party(job["seller"]),
        "customer": party(job["buyer"]),
        "get_currency_symbol": lambda: job["symbol"],
        "has_vat_lines": lambda: True,
        "lines": [
            renamed(line, numbers, Decimal) | {"name": line["description"], "vat": line["tax_rate"]}
            for line in job["lines"]
        ],
    }
    return fill("invoicepy/templates/simple.html", invoice=invoice)


def pyinvoicer(job):
    seller, buyer = job["seller"], job["buyer"]
    cells = {"name": "description", "units": "quantity", "unit_price": "price", "amount": "net"}
    return fill(
        "pyinvoicer/templates/invoice.html",
        css=source("pyinvoicer/templates/styles.css"),
        company_name=seller["name"],
        company_detail="<br>".join([*seller["address"], seller["vat_id"]]),
        client_name=buyer["name"],
        client_detail="<br>".join(buyer["address"]),
        invoice_id=job["number"],
        invoice_date=job["shown"]["issued"],
        invoice_due_date=job["shown"]["due"],
        currency=job["symbol"],
        items=[renamed(line, cells) for line in job["lines"]],
        footer_note=f"Please pay to IBAN {seller['iban']}",
        **renamed(job, {"total_excl_tax": "net", "total_vat": "tax", "total_incl_tax": "total"}),
    )


def yinv(job):
    def format_money(amount, currency, with_code=False):
        return money(job, amount) + f" {currency}" * with_code

    seller = job["seller"]
    invoice = {
        "invoice_number": job["number"],
        "from": seller,
        "billed_to": job["buyer"],
        "date_of_issue": job["shown"]["issued"],
        "due_date": job["shown"]["due"] or "receipt",
        "service_month": date.fromisoformat(job["issued"]),
        "currency": job["currency"],
        "tax_rate": Decimal(job["rates"][0]["rate"]),
        "line_items": [
            line | renamed(line, {"qty": "quantity", "unit_cost": "price"}, Decimal)
            for line in job["lines"]
        ],
        "bank_details": {
            "name": seller["name"],
            "bank_name": "Harbour Bank",
            "account_number": seller["iban"] or "4410872",
            "account_type": "Checking",
        },
    }
    return fill(
        "yinv/templates/invoice.html.jinja",
        invoice=invoice,
        format_money=format_money,
        format_date=str,
        format_number=str,
        format_service_period=lambda day: f"{day:%B %Y}",
        **renamed(job, {"subtotal": "net", "tax": "tax", "total": "total"}),
    )


def money(job, amount):
    return format_currency(Decimal(amount), job["currency"], locale=job["locale"])


def renamed(values, names, convert=str):
    return {theirs: convert(values[ours]) for theirs, ours in names.items()}


if __name__ == "__main__":
    for index, job in enumerate(json.loads(Path("jobs.json").read_bytes())):
        globals()[sys.argv[1]](job).write_pdf(f"{index}.pdf")
