"""When two spellings name the same thing."""

import re
import unicodedata
from collections.abc import Mapping

from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.contracts.fields import Field

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_WORD = re.compile(r"[^\W_]+")
_LEGAL_FORM = re.compile(
    r"( (gmbh|mbh|ag|kg|kgaa|ohg|gbr|ug|haftungsbeschraenkt|ek|eg|ev|se|co|und|and|ltd|limited|llc"
    r"|llp|inc|corp|corporation|plc|sa|sas|sasu|sarl|eurl|srl|spa|bv|nv|vof|ab|oy))+$"
)


def plain(text: str) -> str:
    """Lower-case words of letters and digits, without accents or dots."""
    if text.isascii():
        return " ".join(_WORD.findall(text.lower().replace(".", "")))
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_UMLAUTS).replace(".", "")
    bare = "".join(c for c in unicodedata.normalize("NFKD", folded) if not unicodedata.combining(c))
    return " ".join(_WORD.findall(bare))


def compact(text: str) -> str:
    return plain(text).replace(" ", "")


def company_key(name: str) -> str:
    """The same for `Müller & Co. KG` and `MUELLER`."""
    return _LEGAL_FORM.sub("", plain(name)).replace(" ", "")


def supplier_keys(fields: Mapping[str, Field]) -> list[str]:
    """Each way in which the fields identify the seller. One shared key means one supplier."""
    keys = []
    if (name := fields.get("seller_name")) and name.value:
        keys.append(f"name:{company_key(str(name.value))}")
    if (vat_id := fields.get("seller_vat_id")) and vat_id.value:
        keys.append(f"vat:{compact(str(vat_id.value))}")
    return keys


def intent_key(intent: str) -> str:
    """The same for intents that differ only in spelling or in their numbers."""
    return re.sub(r"\d+", "0", plain(intent))[:500]


def tenant_key(base_url: str, parameters: Json) -> str:
    """The same for every profile that reaches the same books."""
    return digest([base_url.rstrip("/"), parameters])[:16]


def lookup_key(tenant: str, name: str, value: str) -> str:
    """With the tenant, because one firm's ids mean other records in another's books."""
    return f"{name}:{compact(value)[:400]}@{tenant}"
