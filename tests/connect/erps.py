"""Two small ERPs with conventions of their own. Both page by three and take ids for all codes."""

from tests.accounting.specs import NUMBER, TEXT, WHOLE, listing, one_of, parameters, record, spec
from tests.support.api_fixtures import Api

DAY = {"type": "string", "format": "date"}
TAXES = [
    (1, "Umsatzsteuer 19 %", 19),
    (2, "Umsatzsteuer 7 %", 7),
    (8, "Vorsteuer 7 %", 7),
    (9, "Vorsteuer 19 %", 19),
    (94, "Reverse Charge 19 %", 19),
]
ACCOUNTS = [(31, "1200", "Bank"), (32, "8400", "Erlöse"), (33, "34", "Waren"), (35, "4930", "Büro")]
OTHERS = [f"Werkstatt {name} KG" for name in ("Adler", "Bär", "Dachs", "Elch")]
_ID = parameters("path", True, id=WHOLE)


def _operation(name, summary, reply, body=None, takes=()):
    content = {"content": {"application/json": {"schema": reply}}}
    described = {"operationId": name, "summary": summary, "parameters": list(takes)}
    described["responses"] = {"200": {"description": "", **content}}
    if body:
        described["requestBody"] = {"content": {"application/json": {"schema": body}}}
    return described


def _rows(keys, rows):
    return [dict(zip(keys.split(), row, strict=True)) for row in rows]


class Erp:
    def __init__(self, supplier):
        self.tables = self.first_tables(list(enumerate([*OTHERS, supplier], 100)))
        self.posted = []

    def __call__(self, request):
        table, *rest = request.path.strip("/").split("/")
        rows = self.tables.setdefault(table, [])
        if rest:
            (row,) = (row for row in rows if str(row["id"]) == rest[0])
            self.posted += [(table, row)] * (request.method == "POST")
            return Api.reply(200, self.one(row, request))
        if request.method == "GET":
            return Api.reply(200, self.page(rows, {k: v[0] for k, v in request.query.items()}))
        rows.append({"id": 500 + len(rows), **self.unwrapped(request.json)})
        return Api.reply(201, self.one(rows[-1], request))


class Kontor(Erp):
    """German names, a page parameter in no vocabulary, and credit notes as records of their own."""

    @staticmethod
    def spec():
        def lists(name, summary, **members):
            paged = parameters("query", jahr=WHOLE, blatt=WHOLE)
            reply = record(daten=listing(record(id=WHOLE, **members)))
            return {"get": _operation(name, f"{summary} auflisten", reply, takes=paged)}

        def paper(party):
            line = record(
                "bezeichnung menge einzelpreis steuerschluesselId sachkontoId",
                bezeichnung=TEXT,
                menge=NUMBER,
                einzelpreis=NUMBER,
                steuerschluesselId=WHOLE,
                sachkontoId=WHOLE,
            )
            facts = {party: WHOLE, "belegnummer": TEXT, "belegdatum": DAY, "waehrungId": WHOLE}
            return record(" ".join([*facts, "positionen"]), **facts, positionen=listing(line))

        made, paths = record(daten=record(id=WHOLE)), {}
        for name, party in (
            ("Eingangsrechnung", "lieferantId"),
            ("Lieferantengutschrift", "lieferantId"),
            ("Ausgangsrechnung", "kundeId"),
            ("Gutschrift", "kundeId"),
        ):
            path = f"/{name.lower()}en"
            paths[path] = lists(f"{name}Liste", f"{name}en", **paper(party)["properties"])
            paths[path]["post"] = _operation(f"{name}Neu", f"{name} erfassen", made, paper(party))
            post = _operation(f"{name}Fest", f"{name} festschreiben", made, takes=_ID)
            paths[f"{path}/{{id}}/festschreiben"] = {"post": post}
        new = _operation("lieferantNeu", "Lieferant anlegen", made, record(firmenname=TEXT))
        paths |= {
            "/lieferanten": lists("lieferanten", "Lieferanten", firmenname=TEXT) | {"post": new},
            "/steuerschluessel": lists("steuern", "Steuerschlüssel", bezeichnung=TEXT, satz=NUMBER),
            "/sachkonten": lists("konten", "Sachkonten", nummer=TEXT, bezeichnung=TEXT),
            "/waehrungen": lists("waehrungen", "Währungen", kuerzel=TEXT),
        }
        return spec({"type": "http", "scheme": "bearer"}, paths, {})

    def first_tables(self, suppliers):
        return {
            "lieferanten": _rows("id firmenname", suppliers),
            "steuerschluessel": _rows("id bezeichnung satz", TAXES),
            "sachkonten": _rows("id nummer bezeichnung", ACCOUNTS),
            "waehrungen": _rows("id kuerzel", enumerate(("CHF", "GBP", "USD", "EUR"), 1)),
        }

    def page(self, rows, query):
        start = 3 * (int(query.get("blatt", 1)) - 1)
        return {"daten": [] if "jahr" in query else rows[start : start + 3]}

    def one(self, row, request):
        return {"daten": row}

    def unwrapped(self, body):
        return body


class Tally(Erp):
    """Cursors, cents, a kind for credit notes, and replies in an envelope that its spec omits."""

    @staticmethod
    def spec():
        def lists(name, /, **members):
            reply = record(results=listing(record(id=WHOLE, **members)), next_cursor=TEXT)
            takes = parameters("query", cursor=TEXT)
            return {"get": _operation(f"{name}_index", f"List {name}", reply, takes=takes)}

        cells = {"memo": TEXT, "net_cents": WHOLE, "vat_rate_id": WHOLE, "ledger_account_id": WHOLE}
        facts = {
            "creditor_id": WHOLE,
            "kind": one_of("invoice", "credit_note"),
            "reference": TEXT,
            "issued_on": DAY,
            "currency": TEXT,
            "entries": listing(record(" ".join(cells), **cells)),
        }
        made, payable = record(id=WHOLE), record(" ".join(facts), **facts)
        creditor = record("creditor", creditor=record("legal_name", legal_name=TEXT))
        paths = {
            "/creditors": lists("creditors", legal_name=TEXT)
            | {"post": _operation("creditors_create", "Create a creditor", made, creditor)},
            "/payables": lists("payables", **facts)
            | {
                "post": _operation(
                    "book", "Create a payable", made, record("payable", payable=payable)
                )
            },
            "/payables/{id}/approve": {"post": _operation("approve", "Approve", made, takes=_ID)},
            "/vat_rates": lists("vat_rates", label=TEXT, percentage=NUMBER),
            "/ledger_accounts": lists("ledger_accounts", code=TEXT, name=TEXT),
        }
        return spec({"type": "http", "scheme": "bearer"}, paths, {})

    def first_tables(self, suppliers):
        return {
            "creditors": _rows("id legal_name", suppliers),
            "vat_rates": _rows("id label percentage", TAXES),
            "ledger_accounts": _rows("id code name", ACCOUNTS),
        }

    def page(self, rows, query):
        end = int(query.get("cursor", "c0")[1:]) + 3
        return {"results": rows[end - 3 : end], "next_cursor": f"c{end}" if rows[end:] else None}

    def one(self, row, request):
        return {"objects": row}

    def unwrapped(self, body):
        return next(iter(body.values()))
