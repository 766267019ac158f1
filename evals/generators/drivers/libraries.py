"""Has a Python library print the invoices of `jobs.json`.

Runs in the generators' environment: `python libraries.py LAYOUT`.
"""

import json
import os
import sys
from datetime import date
from decimal import Decimal
from html import escape
from pathlib import Path


def invoicegenerator(job, path):
    os.environ["INVOICE_LANG"] = "en"
    from InvoiceGenerator.api import Client, Creator, Invoice, Item, Provider
    from InvoiceGenerator.pdf import SimpleInvoice

    def party(kind, who):
        place = who["street"], who["town"], who["postcode"]
        return kind(who["name"], *place, bank_account=who["iban"], vat_id=who["vat_id"])

    invoice = Invoice(
        party(Client, job["buyer"]), party(Provider, job["seller"]), Creator("A. Roe")
    )
    invoice.number, invoice.use_tax = job["number"], bool(Decimal(job["tax"]))
    invoice.date, invoice.payback = day(job["issued"]), day(job["due"])
    invoice.currency, invoice.currency_locale = job["currency"], job["locale"]
    for name, quantity, price, rate, _ in lines(job):
        invoice.add_item(Item(quantity, price, name, tax=rate))
    SimpleInvoice(invoice).gen(path)


def larzpdf(job, path):
    from larzpdf import Invoice

    seller, buyer = (
        {"name": who["name"], "address": ", ".join(who["address"])}
        for who in (job["seller"], job["buyer"])
    )
    due, issued = job["shown"]["due"], job["shown"]["issued"]
    notes = due and f"Payment due by {due}."
    invoice = Invoice(job["number"], issued, seller, buyer, job["symbol"], notes=notes)
    for name, quantity, price, _, _ in lines(job):
        invoice.item(name, quantity, price)
    if rate := Decimal(job["rates"][0]["rate"]):
        invoice.tax(rate / 100)
    invoice.save(path)


def dinbrief(job, path):
    import django
    from django.conf import settings

    if not settings.configured:
        settings.configure(
            LANGUAGE_CODE="de", INSTALLED_APPS=["dinbrief"], USE_THOUSAND_SEPARATOR=True
        )
        django.setup()
    from dinbrief.document import Document
    from dinbrief.invoice import Invoice, Item, ItemTable, TotalTable, total_table
    from dinbrief.styles import styles
    from dinbrief.template import BriefTemplate
    from django.utils.formats import number_format
    from reportlab import rl_config
    from reportlab.platypus import Paragraph

    # Django cuts off the third decimal of a tax, where an invoice rounds it.
    total_table.number_format = lambda value, places=None: number_format(round(value, 2), places)
    rl_config.allowTableBoundsErrors = 3  # Its table hides columns by giving them no width.
    seller, buyer, template = job["seller"], job["buyer"], BriefTemplate()
    invoice = Invoice(
        [
            Item(at, name, price=price, quantity=quantity, discount=off / 100, vat_rate=rate / 100)
            for at, (name, quantity, price, rate, off) in enumerate(lines(job), 1)
        ]
    )
    due = job["due"] and f"bis zum {job['shown']['due']} "
    closing = f"Bitte überweisen Sie den Betrag {due or ''}auf das Konto {seller['iban']}."
    content = [
        Paragraph(f"Rechnung {job['number']}", styles["Subject"]),
        ItemTable(template, invoice),
        TotalTable(template, invoice),
        Paragraph(closing, styles["Message"]),
        Paragraph(seller["vat_id"] and f"USt-IdNr.: {seller['vat_id']}", styles["Message"]),
    ]
    document = Document(
        sender=[seller["name"], *seller["address"]],
        recipient=[buyer["name"], *buyer["address"]],
        date=job["shown"]["issued"],
        content=content,
    )
    template.render(document, path)


def erechnung(job, path):
    from erechnung import Customer, Discount, Invoice, LineItem, Seller

    def address(who):
        street, _, house = who["street"].rpartition(" ")
        place = {"postal_code": who["postcode"], "city": who["town"], "vat_id": who["vat_id"]}
        return {"street": street, "house_number": house, **place}

    seller, rows = job["seller"], list(enumerate(lines(job), 1))
    tax_number = "" if seller["vat_id"] else "231/114/08157"
    Invoice(
        seller=Seller(
            seller["name"], **address(seller), iban=seller["iban"], tax_number=tax_number
        ),
        customer=Customer(company=job["buyer"]["name"], **address(job["buyer"])),
        line_items=[LineItem(*row[:4], line_no=at) for at, row in rows],
        discounts=[Discount("line", row[4], line_no=at) for at, row in rows if row[4]],
        invoice_number=job["number"],
        issue_date=day(job["issued"]),
        service_date=day(job["issued"]),
        due_date=day(job["due"]),
    ).zugferd_file(path)


def pyinvoice(job, path):
    from pyinvoice.models import ClientInfo, InvoiceInfo, Item, ServiceProviderInfo
    from pyinvoice.templates import SimpleInvoice

    def party(who):
        place = {"street": who["street"], "city": who["town"], "post_code": who["postcode"]}
        return {"name": who["name"], **place}

    seller, invoice = job["seller"], SimpleInvoice(path)
    invoice.invoice_info = InvoiceInfo(job["number"], day(job["issued"]), day(job["due"]))
    vat_id = seller["vat_id"] or None
    invoice.service_provider_info = ServiceProviderInfo(**party(seller), vat_tax_number=vat_id)
    invoice.client_info = ClientInfo(**party(job["buyer"]))
    for name, quantity, price, _, _ in lines(job):
        invoice.add_item(Item(name, "", quantity, price))
    if rate := Decimal(job["rates"][0]["rate"]):
        invoice.set_item_tax_rate(rate)
    account = seller["iban"] and f" IBAN: {seller['iban']}"
    invoice.set_bottom_tip(escape(f"All amounts in {job['currency']}.{account}"))
    invoice.finish()


def day(text):
    return text and date.fromisoformat(text)


def lines(job):
    for line in job["lines"]:
        numbers = (Decimal(line[key]) for key in ("quantity", "price", "tax_rate", "percent_off"))
        yield line["description"], *numbers


if __name__ == "__main__":
    for index, job in enumerate(json.loads(Path("jobs.json").read_bytes())):
        globals()[sys.argv[1]](job, f"{index}.pdf")
