import pytest

from alfred.actions.select_api import chosen_profile
from alfred_shared.config.loader import load_config
from alfred_shared.config.profiles import Config, Profile
from alfred_shared.config.settings import Settings
from alfred_shared.errors import UsageError

HEAD = "apis:\n  erp:\n    spec: specs/erp.json\n"


def load(folder, text, encoding="utf-8"):
    (folder / "alfred.yaml").write_bytes(text.encode(encoding))
    return load_config(Settings(config=folder / "alfred.yaml"))


def profile(folder, *lines):
    return load(folder, HEAD + "".join(f"    {line}\n" for line in lines)).apis["erp"]


@pytest.mark.parametrize(
    ("other", "values", "fault"),
    [
        ("suplier", "{}", "lookups.bill.args: there is no other look-up named 'suplier'"),
        ("supplier", "{pay: {/id: {lookup: bill}}}", "can only confirm"),
    ],
)
def test_only_a_confirming_look_up_may_use_anothers_id(tmp_path, other, values, fault):
    with pytest.raises(UsageError, match=fault):
        profile(
            tmp_path,
            "lookups:",
            "  supplier: {operation: contacts, field: seller_name}",
            f"  bill: {{operation: bills, field: n, args: {{query: {{c: '{{lookup:{other}}}'}}}}}}",
            f"values: {values}",
        )


def test_the_file_in_the_current_folder_is_the_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_config(Settings()) == Config()
    (tmp_path / "alfred.yaml").write_text(HEAD)
    assert list(load_config(Settings()).apis) == ["erp"]
    with pytest.raises(UsageError, match="Cannot read"):
        load_config(Settings(config=tmp_path / "gone.yaml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_paths_are_relative_to_the_file_however_it_was_saved(tmp_path, encoding):
    text = HEAD + "    auth: {type: bearer, secret: {file: token}}\n"
    text += "document_sources: [inbox, 's3://bills/in']\n"
    config = load(tmp_path, text.replace("\n", "\r\n"), encoding)
    assert config.apis["erp"].spec == str(tmp_path / "specs/erp.json")
    assert config.apis["erp"].auth[0].secret.file == str(tmp_path / "token")
    assert config.document_sources == (str(tmp_path / "inbox"), "s3://bills/in")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *((text, text) for text in ("NO", "on", "0400", "2025-03-01", "12:30", "+4930", "1e999")),
        ("4400", 4400),
        ("'4400'", "4400"),
        ("-1.5", -1.5),
        ("false", False),
    ],
)
def test_a_scalar_is_what_it_looks_like(tmp_path, written, value):
    found = profile(tmp_path, f"values: {{op: {{/a: {written} }}}}").values["op"]["/a"].value
    assert (found, type(found)) == (value, type(value))


def test_variables_fill_the_base_url_and_parameters(tmp_path, monkeypatch):
    monkeypatch.setenv("TENANT", "t1")
    monkeypatch.setenv("ERP_URL", "")
    found = profile(
        tmp_path,
        "base_url: ${ERP_URL:-http://erp.test}/v2",
        "parameters: {header: {T: '${TENANT}'}}",
    )
    assert (found.base_url, found.parameters) == ("http://erp.test/v2", {"header": {"T": "t1"}})


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("base_ulr: http://a.test", "apis.erp.base_ulr: unknown key"),
        ("spec: again.json", "line 4: the key 'spec' appears twice"),
        ("base_url: ftp://a.test", "apis.erp.base_url"),
        ("base_url: https://me:hush@a.test", "apis.erp.base_url: must not hold credentials"),
        ("base_url: ${NEVER_SET}", "apis.erp.base_url: the variable NEVER_SET"),
        ("parameters: {query: {a: '${A-b}'}}", "apis.erp.parameters.query.a"),
        ("auth: {type: bearer, secret: {env: sk-hush}}", "apis.erp.auth.0.secret.env"),
        ("auth: {type: bearer, secret: hush}", "apis.erp.auth.0.secret"),
        ("locale: german", "apis.erp.locale"),
        ("values: {op: {a: 1}}", "apis.erp.values.op.a: a JSON pointer"),
        ("values: {op: {/a: {lookup: x}}}", "apis.erp.values.op./a.lookup"),
        ("values: {op: {/a: {value: 0, field: f}}}", "op./a: value and field cannot"),
        ("values: {op: {/a: {omit: true, required: true}}}", "op./a: omit and required"),
        ("operations: {op: {confirm: x}}", "apis.erp.operations.op.confirm"),
        ("documents: [{operation: op}]", "apis.erp.documents.0.operation"),
        ("auto_approve: [{name: a, operations: [op], max_amount: 5}]", "auto_approve.0.currency"),
        ("operations: [a]\n    auto_approve: [{name: a, operations: [b]}]", "0.operations: 'b'"),
        (
            "recipes: {r: {calls: [{name: a, operation: x, values: {/a: {reply: b/id}}},"
            " {name: b, operation: x}]}}",
            "apis.erp.recipes.r.calls.0.values./a.reply",
        ),
        ("timeout: 5\n  ~x: {spec: a}", "apis.~x"),
        ("timeout: 5\n\tlocale: de", "line 5"),
    ],
)
def test_a_mistake_is_reported_with_its_key_and_no_secret(tmp_path, line, named):
    with pytest.raises(UsageError) as refusal:
        profile(tmp_path, line)
    assert named in refusal.value.message
    assert "hush" not in refusal.value.message


ONE = Config(apis={"a": Profile(spec="/a.json")})
TWO = Config(apis={**ONE.apis, "b": Profile(spec="/b.json")})


def test_a_command_takes_the_named_or_the_only_profile():
    assert chosen_profile(ONE, None, None, None) == ("a", ONE.apis["a"])
    assert chosen_profile(TWO, None, None, "b") == ("b", TWO.apis["b"])


def test_a_spec_makes_an_unnamed_profile_that_names_its_secret(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ALFRED_API_KEY", "hush")
    name, found = chosen_profile(ONE, "x.json", "http://a.test", None)
    assert (name, found.spec) == (None, str(tmp_path / "x.json"))
    assert [(c.type, c.secret.env) for c in found.auth] == [("api_key", "ALFRED_API_KEY")]


@pytest.mark.parametrize(
    "options",
    [
        (Config(), None, None, None),
        (TWO, None, None, None),
        (TWO, None, None, "c"),
        (ONE, "x.json", None, "a"),
        (ONE, None, "http://a.test", "a"),
        (ONE, "x.json", "a.test", None),
    ],
)
def test_options_that_do_not_name_one_api_are_wrong_usage(options):
    with pytest.raises(UsageError):
        chosen_profile(*options)
