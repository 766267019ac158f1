"""Parses the words for yes and no."""

_YES = "true yes y ja j wahr oui vrai waar si sí sì on x 1 ✓ ✔ ☑ ☒ checked"
_NO = "false no n nein falsch non faux nee onwaar off 0 ☐ unchecked"
_WORDS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def parse_boolean(text: str) -> bool | None:
    return _WORDS.get(text.strip().casefold())
