"""The shape of `alfred.yaml`: everything about an API that its spec does not say."""

import re
from collections.abc import Iterable
from decimal import Decimal
from operator import not_
from typing import Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from alfred_shared.config.book_checks import BookChecks
from alfred_shared.config.coding import CodedProperty, TaxCode
from alfred_shared.config.credentials import Credential
from alfred_shared.config.intake import IntakeSource
from alfred_shared.contracts.base_model import Json, Strict
from alfred_shared.contracts.calls import Args, Location
from alfred_shared.contracts.fields import Stage, WantedField
from alfred_shared.contracts.pairings import Pairings

PLACEHOLDER = re.compile(r"\{(value(?=\})|(?:lookup|field)(?=:)):?([^{}]+)?\}")


def placeholders(args: Args, kind: Literal["lookup", "field"]) -> list[str]:
    """Return each NAME in `{kind:NAME}`."""
    return [name for each, name in PLACEHOLDER.findall(args.model_dump_json()) if each == kind]


class ValueRule(Strict):
    """Where the value at one pointer comes from. A bare scalar or list stands for `value`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    value: Json = None
    field: str | None = None
    """A field's name; under a `*` pointer, a column's name first."""
    table: dict[str, Json] | None = None
    """Translates the field's value. A value that it lacks is a question.

    `tax_codes` stands for the profile's, and is held as an empty table.
    """
    unit: Literal["major", "minor"] | None = None
    format: str | None = None
    """A CLDR date pattern such as `dd.MM.yyyy`."""
    required: bool = False
    """Ask if nothing supplies it, though the schema would accept its absence."""
    omit: bool = False
    lookup: str | None = None
    reply: str | None = None
    """An earlier call of the recipe and a pointer into its reply: `bill/Invoices/0/InvoiceID`."""
    document: Literal["content", "original", "name"] | None = None
    """The document as people read it, the file as it came, or the name of the one that is sent."""
    # Rules travel in messages, and an older replica refuses a key that it does not know.
    formula: str | None = Field(None, exclude_if=not_)
    lifts: tuple[str, ...] | None = Field(None, exclude=True)
    """The facts whose findings the formula lifts. By default all it reads but the payee."""

    @property
    def sends_file(self) -> bool:
        return self.document in ("content", "original")

    @property
    def takes_tax_code(self) -> bool:
        return self.table == {}

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, raw: object) -> object:
        if isinstance(raw, dict) and raw.get("table") == "tax_codes":
            return {**raw, "table": {}, "required": True}
        return raw if isinstance(raw, dict | cls) else {"value": raw}


class Paging(Strict):
    parameter: str
    start: int = 1
    step: int = Field(1, ge=1)
    """1 for page numbers, the page size for offsets."""
    cursor: str | None = None
    """Pointer to the next page's token in a reply, for APIs that page by cursor."""
    max_pages: int = Field(50, ge=1)


class Creation(Strict):
    """The write that makes a record which a look-up did not find."""

    operation: str
    args: Args
    id: str


class Lookup(Strict):
    """Finds a record's id by a field's value. `{value}` in `args` stands for that value.

    `{field:NAME}` stands for another field. A field is a name, or `TABLE/*/COLUMN` for each row.
    In one that confirms, lists or is optional, `{lookup:NAME}` stands for another one's id.
    """

    operation: str
    field: str = ""
    """Empty for one that only lists."""
    args: Args = Args()
    items: str = ""
    id: str = "/id"
    name: str = "/name"
    match: Literal["company", "exact"] = "company"
    paging: Paging | None = None
    cache_seconds: float = Field(300, ge=0)
    create: Creation | None = None
    also: dict[str, str] = Field({}, exclude_if=not_)
    """By pointer into a record, further fields that it must equal."""
    optional: bool = Field(False, exclude_if=not_)
    """Without one clear match it supplies nothing, and nobody is asked."""

    @property
    def fields(self) -> list[str]:
        """`field`, then the others that the search goes by."""
        named = (self.field, *self.also.values(), *placeholders(self.args, "field"))
        return list(dict.fromkeys(named))

    @property
    def field_names(self) -> list[str]:
        """The fields and tables that the search or the creation reads."""
        created = placeholders(self.create.args, "field") if self.create else []
        named = filter(None, (*self.fields, *created))
        return list(dict.fromkeys(field.partition("/")[0] for field in named))

    @property
    def table(self) -> str | None:
        """The table for each of whose rows it is made."""
        return next((field.partition("/")[0] for field in self.fields if "/*/" in field), None)

    @property
    def searches(self) -> bool:
        """Whether it takes more than a list of all records and their names to answer it."""
        return bool(self.also or PLACEHOLDER.search(self.args.model_dump_json()))

    @property
    def depends_on(self) -> set[str]:
        """The look-ups whose ids `args` names."""
        return set(placeholders(self.args, "lookup"))


class Idempotency(Strict):
    header: str | None = None
    """By default the header that the spec names."""
    lifetime: float = Field(gt=0)
    """Seconds for which the API honours a key."""


class Success(Strict):
    """A 2xx reply counts as success only if it has `equals` at `pointer`."""

    pointer: str
    equals: Json


class OperationPolicy(Strict):
    roles: tuple[str, ...] | None = None
    """Who may use it. None means every role."""
    write: bool | None = None
    idempotency: Idempotency | None = None
    success: Success | None = None
    confirm: str | None = None
    """A look-up whose one hit proves that a write in doubt took place."""
    confirm_refusals: bool = False
    """Run that look-up after a refusal too, since the API may write and still refuse."""
    max_file_bytes: int | None = Field(None, gt=0)


class RecipeCall(Strict):
    name: str
    operation: str
    values: dict[str, ValueRule] = {}
    when: str | None = None
    """A condition on `doc`, without which the call is left out."""
    each: str | None = None
    """A table, for each of whose rows the call is made."""
    optional: bool = False
    """The recipe goes on if the API refuses the call."""
    expect: str | None = None
    """A condition on `reply` and `doc`, without which the recipe stops for a person."""


class Recipe(Strict):
    description: str = ""
    roles: tuple[str, ...] | None = None
    calls: tuple[RecipeCall, ...] = Field(min_length=1)
    negative_credits: bool = False
    """It books a credit note as a bill over negative amounts."""


class ApprovalRule(Strict):
    """Approves a plan that meets every condition given."""

    name: str
    operations: tuple[str, ...] = Field(min_length=1)
    """Operation ids or recipe names."""
    roles: tuple[str, ...] | None = None
    """Who asked."""
    sources: tuple[Stage, ...] | None = None
    """The stages that may have read the values."""
    min_confidence: float = Field(0, ge=0, le=1)
    max_amount: Decimal | None = None
    currency: str | None = None
    second_approver_above: Decimal | None = None
    """Above this amount the rule does not approve, and two different people must."""

    @field_validator("*", mode="before")
    @classmethod
    def _not_blank(cls, raw: object) -> object:
        """Refuse a blank condition, which would otherwise approve everything."""
        if raw is None or (isinstance(raw, str) and not raw.strip()):
            raise ValueError("is blank; give it a value, or remove the key")
        return raw


class DocumentRule(Strict):
    """Starts `operation` for events that match every pattern given (shell-style)."""

    operation: str
    type: str = "*"
    source: str = "*"
    subject: str = "*"
    uri: str = "*"


class RateLimit(Strict):
    calls: int = Field(ge=1)
    seconds: float = Field(1, gt=0)


class Profile(Strict):
    spec: str | None = None
    tools: str | None = None
    """A Python file of tools, in place of `spec`."""
    overlay: str | None = None
    base_url: str | None = None
    auth: tuple[Credential, ...] = ()
    parameters: dict[Location, dict[str, Json]] = {}
    secret_parameters: tuple[str, ...] = ()
    """The names among `parameters` that are credentials. Loading adds those that look like one."""
    operations: dict[str, OperationPolicy] | None = None
    """What is offered. None offers everything, to the local user alone."""
    fields: tuple[WantedField, ...] = ()
    """More fields to read from each document."""
    values: dict[str, dict[str, ValueRule]] = {}
    """By operation id, then by pointer: into the body, or `/@path/…`, `/@query/…`, `/@header/…`."""
    pairings: dict[str, Pairings] = {}
    """By operation id or recipe name: where a request's keys go, and what its words mean."""
    ignore: dict[str, tuple[str, ...]] = {}
    """By operation id or recipe name, what a plan may leave unused (shell-style patterns)."""
    lookups: dict[str, Lookup] = {}
    checks: dict[str, BookChecks] = {}
    """By recipe name or operation id."""
    recipes: dict[str, Recipe] = {}
    document_types: dict[str, str] = {}
    """The recipe or operation for each type. A run of any of them takes its document's."""
    tax_codes: tuple[TaxCode, ...] = ()
    coding: dict[str, CodedProperty] = {}
    auto_approve: tuple[ApprovalRule, ...] = ()
    documents: tuple[DocumentRule, ...] = ()
    company: tuple[str, ...] = ()
    """The names under which invoices may be addressed to you."""
    country: str | None = Field(None, pattern="^[A-Z]{2}$")
    """Where you pay tax. An invoice from another country goes to a person."""
    lines: Literal["auto", "items", "summary"] = "auto"
    """Book the items, or one line for each tax rate. `auto` takes the items if they are proven."""
    shares_discounts: bool = Field(False, exclude_if=not_)
    """The API shares a negative line out over all others, so Alfred takes it off its own first."""
    rate_limit: RateLimit | None = None
    concurrency: int | None = Field(None, ge=1, exclude_if=not_)
    """The most calls in flight from one replica, for an API that stalls under more."""
    timeout: float = Field(30, gt=0)
    locale: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, raw: Json) -> Json:
        if not isinstance(raw, dict):
            return raw
        long = {key: value for key, value in raw.items() if value is not None}
        for key in ("auth", "company"):
            if isinstance(long.get(key), dict | str):
                long[key] = [long[key]]
        operations = long.get("operations")
        if isinstance(operations, list) and all(isinstance(name, str) for name in operations):
            long["operations"] = {name: {} for name in operations}
        elif isinstance(operations, dict):
            long["operations"] = {name: policy or {} for name, policy in operations.items()}
        return long

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.spec is None) == (self.tools is None):
            raise ValueError("give either spec or tools")
        return self

    def reply_headers(self) -> set[str]:
        """Return the headers that the profile takes from replies, in lower case."""
        calls = (call for recipe in self.recipes.values() for call in recipe.calls)
        links = [rule.reply or "" for call in calls for rule in call.values.values()]
        links += [lookup.create.id for lookup in self.lookups.values() if lookup.create]
        return {name.lower() for link in links for name in re.findall("/@header/([^/]+)", link)}

    def checks_for(self, route: str, operation_ids: Iterable[str]) -> BookChecks:
        """Return the checks of a recipe or an operation, or else those of one of its calls."""
        names = (name for name in (route, *operation_ids) if name in self.checks)
        return next((self.checks[name] for name in names), BookChecks())

    def policy(self, operation_id: str) -> OperationPolicy:
        return (self.operations or {}).get(operation_id) or OperationPolicy()


class Config(Strict):
    apis: dict[str, Profile] = {}
    intake: dict[str, IntakeSource] = {}
    document_sources: tuple[str, ...] = ()
    """Folders, `s3://` prefixes and `https://` prefixes that a document's `uri` may lie under."""
