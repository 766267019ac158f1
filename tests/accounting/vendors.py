"""Stand-ins for Xero and sevDesk. They hold contacts, and work out a bill's sums as documented.

Like the real ones they are lenient: a missing date, currency or tax type gets a silent default.
"""

import json
import re
import uuid
from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from email import message_from_bytes
from urllib.parse import unquote

from tests.support.api_fixtures import Api

SECRET, TENANT = "not-a-real-secret", "tenant-1"
TODAY = date(2030, 1, 1)


class Invalid(Exception):
    pass


def demand(condition, why):
    if not condition:
        raise Invalid(why)


def rounded(number, places=2):
    return Decimal(number).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


@dataclass
class Row:
    text: str
    rate: Decimal
    net: Decimal
    tax: Decimal
    account: str = ""
    tax_code: str = ""


@dataclass
class Bill:
    id: str
    contact: str
    number: str
    issued: date
    due: date | None
    currency: str
    rows: list[Row]
    files: list[bytes] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sign: int = 1
    """-1 for a credit note that has positive amounts."""

    @property
    def sums(self):
        net, tax = sum(row.net for row in self.rows), sum(row.tax for row in self.rows)
        return net, tax, net + tax


class Vendor:
    """`hang_up[operation]` is "before" or "after": whether the write takes place unanswered."""

    def __init__(self, check=lambda operation, request: None):
        self.contacts, self.bills, self.refusals, self.hang_up = {}, [], [], {}
        self._check = check

    def add_contact(self, name):
        self.contacts[identifier := self.new_id()] = name
        return identifier

    def __call__(self, request):
        for (method, pattern), operation in self.ROUTES.items():
            if request.method == method and (match := re.search(f"{pattern}$", request.path)):
                return self._serve(operation, request, map(unquote, match.groups()))
        return Api.reply(404)

    def _serve(self, operation, request, path):
        if self.hang_up.get(operation) == "before":
            return Api.hang_up()
        try:
            self.authenticate(operation, request)
            self._check(operation, request)
            reply = getattr(self, operation)(request, *path)
        except Invalid as invalid:
            self.refusals.append(f"{operation}: {invalid}")
            return Api.reply(400, {"Message": str(invalid)})
        return Api.hang_up() if operation in self.hang_up else Api.reply(200, reply)


def _body(request):
    return json.loads(request.body, parse_float=Decimal)


def _query(request):
    """Of a repeated name only the first counts."""
    return {name: values[0] for name, values in request.query.items()}


class Xero(Vendor):
    ROUTES = {
        ("POST", "/connect/token"): "token",
        ("GET", "/Contacts"): "getContacts",
        ("PUT", "/Contacts"): "createContacts",
        ("GET", "/Invoices"): "getInvoices",
        ("PUT", "/Invoices"): "createInvoices",
        ("PUT", "/Invoices/(.+)/Attachments/(.+)"): "attach",
        ("PUT", "/Invoices/(.+)/History"): "createInvoiceHistory",
        ("GET", "/CreditNotes"): "getCreditNotes",
        ("PUT", "/CreditNotes"): "createCreditNotes",
        ("PUT", "/CreditNotes/(.+)/Attachments/(.+)"): "attach",
        ("GET", "/Accounts"): "getAccounts",
    }
    rates = {"TAX001": 19, "TAX002": 7, "NONE": 0, "REVERSECHARGES": 0}
    accounts = ("429", "453", "720")

    def new_id(self):
        return str(uuid.uuid4())

    def authenticate(self, operation, request):
        if operation != "token":
            demand(request.headers["Authorization"] == "Bearer granted", "no token")
            demand(request.headers["xero-tenant-id"] == TENANT, "no tenant")

    def token(self, request):
        demand(b"grant_type=client_credentials" in request.body, "unsupported grant")
        return {"access_token": "granted", "expires_in": 1800, "token_type": "Bearer"}

    def getContacts(self, request):
        query = _query(request)
        size, page = int(query.get("pageSize", 100)), int(query.get("page", 1))
        found = [{"ContactID": key, "Name": name} for key, name in self.contacts.items()]
        return {"Contacts": found[(page - 1) * size : page * size]}

    def createContacts(self, request):
        (contact,) = request.json["Contacts"]
        demand(contact["Name"] not in self.contacts.values(), "the name is taken")
        return {"Contacts": [{"ContactID": self.add_contact(contact["Name"]), **contact}]}

    def getInvoices(self, request):
        wanted = {name: text.split(",") for name, text in _query(request).items()}
        found = [
            {
                "InvoiceID": bill.id,
                "InvoiceNumber": bill.number,
                "LineItems": [{"Description": r.text, "AccountCode": r.account} for r in bill.rows],
            }
            for bill in reversed(self.bills)
            if bill.sign > 0
            and bill.number in wanted.get("InvoiceNumbers", [bill.number])
            and bill.contact in wanted.get("ContactIDs", [bill.contact])
        ]
        return {"Invoices": found}

    def createInvoices(self, request):
        key = request.headers["Idempotency-Key"]
        identifier = str(uuid.uuid5(uuid.NAMESPACE_OID, key)) if key else self.new_id()
        if all(bill.id != identifier for bill in self.bills):
            (sent,) = _body(request)["Invoices"]
            self.bills.append(self._bill(identifier, sent, int(_query(request).get("unitdp", 2))))
        return {"Invoices": [{"InvoiceID": identifier}]}

    def getAccounts(self, request):
        return {"Accounts": [{"Code": code, "Name": f"Account {code}"} for code in self.accounts]}

    def createInvoiceHistory(self, request, identifier):
        (bill,) = [bill for bill in self.bills if bill.id == identifier]
        bill.notes += [record["Details"] for record in request.json["HistoryRecords"]]
        return request.json

    def getCreditNotes(self, request):
        query = _query(request)
        own = (b for b in self.bills if b.sign < 0 and b.contact in query["where"])
        found = [{"CreditNoteID": bill.id, "CreditNoteNumber": bill.number} for bill in own]
        return {"CreditNotes": found if query["page"] == "1" else []}

    def createCreditNotes(self, request):
        (sent,) = _body(request)["CreditNotes"]
        demand(sent["Type"] == "ACCPAYCREDIT", "not a supplier's credit note")
        as_bill = sent | {"Type": "ACCPAY", "InvoiceNumber": sent["CreditNoteNumber"]}
        self.bills.append(note := self._bill(self.new_id(), as_bill, 4))
        note.sign = -1
        return {"CreditNotes": [{"CreditNoteID": note.id}]}

    def _bill(self, identifier, sent, places):
        demand(sent.get("Type") == "ACCPAY", "not a bill")
        demand(sent["Contact"].get("ContactID") in self.contacts, "no such contact")
        demand(len(sent["Contact"]) == 1, "further members would overwrite the contact")
        basis = sent.get("LineAmountTypes", "Exclusive")
        bill = Bill(
            identifier,
            sent["Contact"]["ContactID"],
            sent.get("InvoiceNumber", ""),
            date.fromisoformat(sent.get("Date", TODAY.isoformat())),
            date.fromisoformat(sent["DueDate"]) if "DueDate" in sent else None,
            sent.get("CurrencyCode", "EUR"),
            [self._row(line, basis, places) for line in sent.get("LineItems", [])],
        )
        demand(bill.sums[2] >= 0, "the total must not be negative")
        return bill

    def _row(self, line, basis, places):
        demand(not line.keys() & {"DiscountRate", "DiscountAmount", "ItemCode"}, "not on a bill")
        demand(0 < len(line.get("Description", "")) <= 4000, "a line needs a description")
        demand(line.get("TaxType", "TAX001") in self.rates, "no such tax type")
        quantity = rounded(line.get("Quantity", 1), 4)
        amount = rounded(quantity * rounded(line.get("UnitAmount", 0), places))
        demand(line.get("LineAmount", amount) == amount, "the line total does not match")
        rate = Decimal(0 if basis == "NoTax" else str(self.rates[line.get("TaxType", "TAX001")]))
        inclusive = basis == "Inclusive"
        tax = rounded(line.get("TaxAmount", amount * rate / (100 + rate * inclusive)))
        demand(rate or not tax, "tax on a line without a rate")
        demand(line["AccountCode"] in self.accounts, "no such account")
        codes = line["AccountCode"], line.get("TaxType")
        return Row(line["Description"], rate, amount - tax * inclusive, tax, *codes)

    def attach(self, request, identifier, name):
        bills = [bill for bill in self.bills if bill.id == identifier]
        demand(bills and "." in name, "no such invoice, or a name without a type")
        bills[0].files.append(request.body)
        return {"Attachments": [{"FileName": name}]}


class Sevdesk(Vendor):
    ROUTES = {
        ("GET", "/Contact"): "getContacts",
        ("POST", "/Contact"): "createContact",
        ("GET", "/Voucher"): "getVouchers",
        ("POST", "/Voucher/Factory/uploadTempFile"): "voucherUploadFile",
        ("POST", "/Voucher/Factory/saveVoucher"): "voucherFactorySaveVoucher",
        ("GET", "/ReceiptGuidance/forExpense"): "forExpense",
    }
    accounts = ("4321", "4322", "4323")
    RATES = {"8": (0, 7, 19), "9": (0, 7, 19), "10": (0,), "12": (0,), "14": (0,)}

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._uploads = {}

    def new_id(self):
        """sevDesk's replies spell numbers as text."""
        return str(1000 + len(self.contacts) + len(self.bills))

    def authenticate(self, operation, request):
        demand(request.headers["Authorization"] == SECRET, "no token")

    def getContacts(self, request):
        query = _query(request)
        start, size = int(query.get("offset", 0)), int(query.get("limit", 100))
        found = [{"id": key, "name": name} for key, name in self.contacts.items()]
        return {"objects": found[start : start + size]}

    def createContact(self, request):
        demand(request.json["category"] == {"id": 2, "objectName": "Category"}, "not a supplier")
        return {"objects": {"id": self.add_contact(request.json["name"]), "objectName": "Contact"}}

    def getVouchers(self, request):
        query = _query(request)
        found = [
            {"id": bill.id, "description": bill.number}
            for bill in self.bills
            if query.get("descriptionLike", "") in bill.number
            and query.get("contact[id]", bill.contact) == bill.contact
        ]
        return {"objects": found}

    def forExpense(self, request):
        found = [
            {"accountDatevId": int(id_), "accountName": f"Konto {id_}"} for id_ in self.accounts
        ]
        return {"objects": found}

    def voucherUploadFile(self, request):
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        (part,) = message_from_bytes(head + request.body).get_payload()
        demand(part.get_param("name", header="content-disposition") == "file", "no file")
        self._uploads[name := f"{uuid.uuid4().hex}.pdf"] = part.get_payload(decode=True)
        return {"objects": {"filename": name}}

    def voucherFactorySaveVoucher(self, request):
        sent = _body(request)
        voucher, positions = sent["voucher"], sent.get("voucherPosSave", [])
        currency, due = voucher.get("currency") or "EUR", voucher.get("paymentDeadline")
        demand(voucher["creditDebit"] == "C" and voucher["mapAll"] is True, "not an expense")
        demand(str(voucher["supplier"]["id"]) in self.contacts, "no such contact")
        demand(currency == "EUR" or voucher.get("propertyForeignCurrencyDeadline"), "no rate")
        demand(len({position["net"] for position in positions}) < 2, "net and gross are mixed")
        demand(list(sent)[-2:] == ["voucherPosDelete", "filename"], "the last members are not kept")
        demand(sent["voucherPosDelete"] is None, "no such position")
        demand(sent.get("filename") in self._uploads, "no such file")
        bill = Bill(
            self.new_id(),
            str(voucher["supplier"]["id"]),
            voucher.get("description") or "",
            _german_day(voucher["voucherDate"]) if voucher.get("voucherDate") else TODAY,
            _german_day(due) if due else None,
            currency,
            [self._row(position, voucher["taxRule"]["id"]) for position in positions],
            [self._uploads[sent["filename"]]],
        )
        self.bills.append(bill)
        return {"objects": {"voucher": {"id": bill.id, "objectName": "Voucher"}}}

    def _row(self, position, rule):
        rate, text = Decimal(position["taxRate"]), position.get("comment") or ""
        demand(rate in self.RATES.get(rule, ()), "the tax rule does not allow the rate")
        demand(position["mapAll"] is True and position["accountDatev"]["id"], "no account")
        codes = str(position["accountDatev"]["id"]), rule
        if position["net"]:
            net = rounded(position["sumNet"])
            return Row(text, rate, net, rounded(net * rate / 100), *codes)
        gross = rounded(position["sumGross"])
        net = rounded(gross * 100 / (100 + rate))
        return Row(text, rate, net, gross - net, *codes)


def _german_day(text):
    demand(re.fullmatch(r"\d\d\.\d\d\.\d{4}", text), f"{text} is not dd.mm.yyyy")
    return date(*map(int, reversed(text.split("."))))
