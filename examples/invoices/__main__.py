"""Write fictional invoices, `truth.jsonl` and `fields.json` into a folder."""

import argparse
import json
from pathlib import Path

from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from examples.invoices import FORMS, make_invoice

_KINDS = (*FORMS, "credit")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.invoices", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=len(_KINDS))
    parser.add_argument("--seed", type=int, default=0, help="of the first invoice")
    parser.add_argument("--kind", choices=_KINDS, action="append", help="default: each in turn")
    parser.add_argument("--sender", type=int, help="default: many")
    parser.add_argument("--rows", type=int, help="default: 1 to 8")
    args = parser.parse_args()
    kinds = args.kind or _KINDS
    args.folder.mkdir(parents=True, exist_ok=True)
    fields = [field.model_dump(exclude_defaults=True) for field in INVOICE_FIELDS]
    (args.folder / "fields.json").write_text(json.dumps(fields, indent=2), encoding="utf-8")
    with (args.folder / "truth.jsonl").open("w", encoding="utf-8") as truths:
        for index in range(args.count):
            seed, kind = args.seed + index, kinds[index % len(kinds)]
            credit = kind == "credit"
            invoice = make_invoice(seed, sender=args.sender, rows=args.rows, credit_note=credit)
            extension, write = FORMS["text" if credit else kind]
            path = args.folder / f"{kind}-{seed:04}.{extension}"
            path.write_bytes(write(invoice))
            print(json.dumps({"file": path.name, "truth": invoice.truth()}), file=truths)
            print(path)


if __name__ == "__main__":
    main()
