"""Small specs with the vendors' operation ids and names, and the flaws that the overlays fix."""

TEXT, NUMBER, WHOLE, FLAG = ({"type": t} for t in ("string", "number", "integer", "boolean"))
BINARY = {"type": "string", "format": "binary"}
UUID = {"type": "string", "format": "uuid"}


def record(required="", **properties):
    return {"type": "object", "properties": properties, "required": required.split()}


def listing(items):
    return {"type": "array", "items": items}


def one_of(*choices):
    return {"type": "string" if isinstance(choices[0], str) else "number", "enum": list(choices)}


def named(name):
    return {"$ref": f"#/components/schemas/{name}"}


def parameters(where, required=False, **schemas):
    return [{"name": n, "in": where, "required": required, "schema": s} for n, s in schemas.items()]


def operation(name, takes=(), body=None, media_type="application/json"):
    content = {"requestBody": {"required": True, "content": {media_type: {"schema": body}}}}
    return {"operationId": name, "parameters": list(takes), **(content if body else {})}


def spec(scheme, paths, schemas):
    return {
        "openapi": "3.0.0",
        "info": {"title": "Stand-in", "version": "1"},
        "security": [{"main": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"main": scheme}},
    }


TENANT = parameters("header", True, **{"xero-tenant-id": TEXT})
WRITE = [
    *TENANT,
    *parameters("header", **{"Idempotency-Key": TEXT}),
    *parameters("query", summarizeErrors=FLAG | {"default": False}),
]
FILTERS = dict.fromkeys(["InvoiceNumbers", "ContactIDs", "Statuses"], listing(TEXT))
XERO = spec(
    {"type": "oauth2", "flows": {}},
    {
        "/Contacts": {
            "get": operation("getContacts", [*TENANT, *parameters("query", page=WHOLE)]),
            "put": operation("createContacts", WRITE, record(Contacts=listing(named("Contact")))),
        },
        "/Invoices": {
            "get": operation("getInvoices", [*TENANT, *parameters("query", **FILTERS)]),
            "put": operation(
                "createInvoices",
                [*WRITE, *parameters("query", unitdp=WHOLE)],
                record(Invoices=listing(named("Invoice"))),
            ),
        },
        "/CreditNotes": {
            "get": operation("getCreditNotes", TENANT),
            "put": operation(
                "createCreditNotes",
                [*WRITE, *parameters("query", unitdp=WHOLE)],
                record(CreditNotes=listing(named("CreditNote"))),
            ),
        },
        "/Accounts": {"get": operation("getAccounts", TENANT)},
        "/Invoices/{InvoiceID}/History": {
            "put": operation(
                "createInvoiceHistory",
                [*WRITE[:2], *parameters("path", True, InvoiceID=UUID)],
                record(HistoryRecords=listing(record(Details=TEXT))),
            )
        },
        **{
            f"/{kind}s/{{{kind}ID}}/Attachments/{{FileName}}": {
                "put": operation(
                    f"create{kind}AttachmentByFileName",
                    [*WRITE[:2], *parameters("path", True, **{f"{kind}ID": UUID}, FileName=TEXT)],
                    BINARY,
                    "application/octet-stream",
                )
            }
            for kind in ("Invoice", "CreditNote")
        },
    },
    {
        "Contact": record(
            ContactID=UUID, Name=TEXT, TaxNumber=TEXT, HasAttachments=FLAG | {"default": False}
        ),
        "Invoice": record(
            Type=one_of("ACCPAY", "ACCREC"),
            Contact=named("Contact"),
            LineItems=listing(named("LineItem")),
            Date=TEXT | {"description": "The day of issue, as YYYY-MM-DD"},
            DueDate=TEXT,
            LineAmountTypes=one_of("Exclusive", "Inclusive", "NoTax"),
            InvoiceNumber=TEXT,
            Reference=TEXT,
            InvoiceAddresses=listing(record(Country=TEXT)),
            CurrencyCode=one_of("EUR", "GBP", "USD"),
            Status=one_of("DRAFT", "AUTHORISED"),
            Total=NUMBER | {"readOnly": True},
        ),
        "CreditNote": record(
            Type=one_of("ACCPAYCREDIT", "ACCRECCREDIT"),
            Contact=named("Contact"),
            LineItems=listing(named("LineItem")),
            Date=TEXT | {"description": "The day of issue, as YYYY-MM-DD"},
            LineAmountTypes=one_of("Exclusive", "Inclusive", "NoTax"),
            CreditNoteNumber=TEXT,
            Reference=TEXT,
            CurrencyCode=one_of("EUR", "GBP", "USD"),
            Status=one_of("DRAFT", "AUTHORISED"),
        ),
        "LineItem": record(
            Description=TEXT,
            Quantity=NUMBER,
            UnitAmount=NUMBER,
            ItemCode=TEXT,
            AccountCode=TEXT,
            TaxType=TEXT,
            TaxAmount=NUMBER,
            LineAmount=NUMBER | {"description": "The quantity times the unit amount"},
            DiscountRate=NUMBER,
            DiscountAmount=NUMBER,
        ),
    },
)

LINK = record("id objectName", id=WHOLE, objectName=TEXT)
DAY = {"type": "string", "format": "date-time", "nullable": True}
SEVDESK = spec(
    {"type": "apiKey", "name": "Authorization", "in": "header"},
    {
        "/Contact": {
            "get": operation("getContacts", parameters("query", depth=one_of("0", "1"))),
            "post": operation("createContact", body=record("category", name=TEXT, category=LINK)),
        },
        "/Voucher": {"get": operation("getVouchers", parameters("query", descriptionLike=TEXT))},
        "/ReceiptGuidance/forExpense": {"get": operation("forExpense")},
        "/Voucher/Factory/uploadTempFile": {
            "post": operation("voucherUploadFile", body=record(file=BINARY), media_type="form-data")
        },
        "/Voucher/Factory/saveVoucher": {
            "post": operation("voucherFactorySaveVoucher", body=named("saveVoucher"))
        },
    },
    {
        "saveVoucher": record(
            "voucher voucherPos",
            voucher=named("Model_Voucher"),
            voucherPosSave=listing(named("Model_VoucherPos")),
            voucherPosDelete={"properties": LINK["properties"], "required": LINK["required"]},
            filename=BINARY,
        ),
        "Model_Voucher": record(
            "objectName mapAll status taxRule taxType creditDebit voucherType",
            objectName=TEXT,
            mapAll=FLAG,
            voucherDate=DAY,
            supplier=LINK | {"nullable": True},
            description=TEXT | {"nullable": True},
            payDate=DAY,
            status=one_of(50, 100, 1000),
            taxRule=record("id objectName", id=one_of("1", "2"), objectName=one_of("TaxRule")),
            taxType=TEXT,
            creditDebit=one_of("C", "D"),
            voucherType=one_of("VOU", "RV"),
            currency=TEXT | {"nullable": True},
            propertyForeignCurrencyDeadline=DAY,
            paymentDeadline=DAY,
        ),
        "Model_VoucherPos": record(
            "objectName mapAll accountDatev accountingType taxRate net sumNet sumGross",
            objectName=TEXT,
            mapAll=FLAG,
            accountDatev=LINK,
            accountingType=LINK,
            taxRate=NUMBER,
            net=FLAG,
            sumNet=NUMBER,
            sumGross=NUMBER,
            comment=TEXT | {"nullable": True},
        ),
    },
)
