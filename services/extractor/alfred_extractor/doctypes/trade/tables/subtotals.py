"""What the amounts of a table prove about its lines, whatever their captions say."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate, takewhile

from alfred_extractor.doctypes.trade.sums.captions import SUMS, cues_of
from alfred_extractor.layout.tables.grid import GridRow

MAX_GROUP = 30
Priced = Sequence[tuple[GridRow, Decimal]]


@dataclass(slots=True)
class SubtotalProof:
    items: set[GridRow] = field(default_factory=set)
    """Lines that a later net sum is made of, such as an airline's "Taxes and fees"."""
    listed: set[GridRow] = field(default_factory=set)
    """Those in the first sum, which comes before any charge on the whole invoice."""
    group_sums: set[GridRow] = field(default_factory=set)
    """Lines that sum up some of these, with more of them to follow."""


def group_heads(priced: Priced) -> set[GridRow]:
    """Bold lines whose only figure is the sum of the plain lines that follow them."""
    heads = set()
    for index, (line, amount) in enumerate(priced):
        if line.row.words[0].bold and sum(c.role != "position" for c in line.figures) == 1:
            following = priced[index + 1 : index + MAX_GROUP]
            plain = takewhile(lambda other: not other[0].row.words[0].bold, following)
            parts = (part for other, part in plain if not cues_of(other.caption) & SUMS)
            if amount in accumulate(parts) and not cues_of(line.caption) & {"grand", "due"}:
                heads.add(line)
    return heads


def prove(priced: Priced) -> SubtotalProof:
    """Looks for a net amount or subtotal that is the sum of all items above it."""
    proof, items, groups = SubtotalProof(), list[GridRow](), list[GridRow]()
    total = group = Decimal(0)
    for line, amount in priced:
        said = cues_of(line.caption or line.row.folded)
        # "Transport" is a sum carried over in Dutch, and a service in German.
        if "carried" in said and ("charge" not in said or amount == total or not items):
            continue
        if items and amount in (total, group) and said & (SUMS | {"net"}):
            if amount == total:
                proof.listed = proof.listed or set(items)
            if amount == total and said & {"net", "subtotal", "without"}:
                proof.items = set(items)
                proof.group_sums = {g for g in groups if g.row.index < items[-1].row.index}
            groups.append(line)
            group = Decimal(0)
        elif said & SUMS or ("tax" in said and (proof.items or groups)):
            break
        else:
            items.append(line)
            total, group = total + amount, group + amount
    return proof
