"""Italy's FatturaPA 1.2, the ordinary invoice."""

from lxml import etree

from alfred_extractor.doctypes.einvoice.parsed import EInvoice, number
from alfred_extractor.doctypes.einvoice.tree import XmlNode, index
from alfred_shared.doctypes.trade.arithmetic import ZERO

_RENAMED = dict.fromkeys(
    (
        *("FatturaElettronicaHeader", "DatiAnagrafici", "Anagrafica", "FatturaElettronicaBody"),
        *("DatiGenerali", "DatiGeneraliDocumento", "DatiBeniServizi", "DatiPagamento"),
    ),
    "",
)
_PARTIES = {"seller": "CedentePrestatore", "buyer": "CessionarioCommittente"}
_LINE, _TAX, _MEANS = "DettaglioLinee", "DatiRiepilogo", "DettaglioPagamento"
_FUND = "DatiCassaPrevidenziale"
_REPEATING = frozenset({_LINE, _TAX, _MEANS, _FUND, *_PARTIES.values()})

_TYPES = {
    **dict.fromkeys(("TD01", "TD06", "TD24", "TD25"), "380"),
    **dict.fromkeys(("TD02", "TD03"), "386"),
    **{f"TD{code}": "389" for code in (*range(16, 24), 27, 28)},
    "TD04": "381",
    "TD29": "751",
}
_CATEGORIES = {
    **dict.fromkeys(("N1", "N2", "N2.1", "N2.2", "N7"), "O"),
    **dict.fromkeys(("N3.1", "N3.3", "N3.4"), "G"),
    **dict.fromkeys(("N3.5", "N3.6", "N4", "N5"), "E"),
    **dict.fromkeys(("N6", *(f"N6.{case}" for case in range(1, 10))), "AE"),
    "N3.2": "K",
}
_METHODS = {
    **{f"MP{code:02}": "direct debit" for code in (9, 10, 11, 16, 17, 19, 20, 21)},
    "MP01": "cash",
    "MP02": "cheque",
    "MP03": "cheque",
    "MP05": "transfer",
    "MP08": "card",
}
_BANK_RECEIPT = "MP12"
_SPLIT_PAYMENT = "S"

_HEADER = {
    "invoice_number": ["Numero"],
    "invoice_date": ["Data"],
    "order_number": ["DatiOrdineAcquisto/IdDocumento"],
    "order_date": ["DatiOrdineAcquisto/Data"],
    "preceding_invoice": ["DatiFattureCollegate/IdDocumento"],
    "currency": ["Divisa"],
    "total_amount": ["ImportoTotaleDocumento"],
    "note": ["Causale"],
}
_PAYMENT = {
    "payment_method": ["ModalitaPagamento"],
    "payment_reference": ["CodicePagamento"],
    "payee_name": ["Beneficiario"],
    "bank_account": ["IBAN"],
    "bic": ["BIC"],
}
_BREAKDOWN = {
    "tax_category": ["Natura"],
    "tax_rate": ["AliquotaIVA"],
    "net_amount": ["ImponibileImporto"],
    "tax_amount": ["Imposta"],
}
_PARTY = {
    "name": ["Denominazione", "{Nome} {Cognome}"],
    "vat_id": ["{IdFiscaleIVA/IdPaese}{IdFiscaleIVA/IdCodice}"],
    "tax_number": ["CodiceFiscale"],
    "street": ["{Sede/Indirizzo} {Sede/NumeroCivico}", "Sede/Indirizzo"],
    "postal_code": ["Sede/CAP"],
    "city": ["Sede/Comune"],
    "country": ["Sede/Nazione"],
    "email": ["Contatti/Email"],
    "phone": ["Contatti/Telefono"],
}
_COLUMNS = {
    "position": ["NumeroLinea"],
    "description": ["Descrizione"],
    "item_code": ["CodiceArticolo/CodiceValore"],
    "quantity": ["Quantita"],
    "unit": ["UnitaMisura"],
    "unit_price": ["PrezzoUnitario"],
    "tax_rate": ["AliquotaIVA"],
    "line_total": ["PrezzoTotale"],
}
_CONTRIBUTION = {
    "amount": ["ImportoContributoCassa"],
    "reason": ["Cassa previdenziale {TipoCassa}"],
    "tax_rate": ["AliquotaIVA"],
}


def read_fatturapa(root: etree._Element, invoice: EInvoice) -> None:
    node = index(root, _RENAMED, _REPEATING)
    invoice.set_type(node.first("TipoDocumento"), _TYPES)
    if node.first("SoggettoEmittente") == "CC":
        invoice.put("document_variant", "self_billed")
    invoice.take(node, _HEADER)
    invoice.remarks += node.all("Causale")
    invoice.take_parties(node, _PARTIES, _PARTY)
    for line in node.rows(_LINE, _COLUMNS):
        if line["quantity"] or number(line["line_total"]) != 0:  # Otherwise it is a remark.
            invoice.add_line(line | {"quantity": line["quantity"] or "1"})
    for contribution in node.rows(_FUND, _CONTRIBUTION):
        invoice.add_adjustment(contribution, "true")
    _sums(node, invoice)
    _payment(node, invoice)


def _sums(node: XmlNode, invoice: EInvoice) -> None:
    taxes = node.rows(_TAX, _BREAKDOWN)
    for row in taxes:
        row["tax_category"] = _CATEGORIES.get(row["tax_category"] or "", row["tax_category"])
    amounts = [row[concept] for row in taxes for concept in ("net_amount", "tax_amount")]
    if not node.first("ScontoMaggiorazione/Tipo"):  # It changes the total, but not the tax.
        invoice.put_sum("total_amount", (*amounts, *node.all("Arrotondamento")))
    # The stamp duty may be a line, be added to the total, or be borne by the seller.
    beyond = (invoice.amount("total_amount") or ZERO) - sum(filter(None, map(number, amounts)))
    if beyond and beyond == number(stamp := node.first("DatiBollo/ImportoBollo")):
        taxes.append(invoice.untaxed("Imposta di bollo", stamp))
    invoice.set_taxes(taxes)
    invoice.put_sum("net_amount", (row["net_amount"] for row in taxes))
    split = (t for t in node.each(_TAX) if t.first("EsigibilitaIVA") == _SPLIT_PAYMENT)
    withheld = (*node.all("DatiRitenuta/ImportoRitenuta"), *(t.first("Imposta") for t in split))
    invoice.put_sum("withheld", withheld)


def _payment(node: XmlNode, invoice: EInvoice) -> None:
    means = node.rows(_MEANS, _PAYMENT)
    for row in means:
        code = row["payment_method"] or ""
        if code == _BANK_RECEIPT or _METHODS.get(code) == "direct debit":
            row["bank_account"] = row["bic"] = None  # It may be the buyer's.
    invoice.set_means(means, _METHODS)
    invoice.set_due_date(each.first("DataScadenzaPagamento") for each in node.each(_MEANS))
    invoice.put_sum("amount_due", (each.first("ImportoPagamento") for each in node.each(_MEANS)))
