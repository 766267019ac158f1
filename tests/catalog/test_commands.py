import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from alfred.commands.specs import app
from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings, load_settings
from alfred_shared.errors import UsageError
from tests.catalog.specs import body, ref, save, spec
from tests.support.scripted_model import Fail, calls
from tools.processes import free_port

PATHS = {"/bills": {"get": {"operationId": "list", "summary": "List"}, "post": body(ref("Gone"))}}
SERVERS = [{"url": "https://ledger.test"}]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def alfred(*arguments):
    result = CliRunner().invoke(app, [*arguments, "--json"])
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def doctor():
    result, findings = alfred("doctor")
    return result.exit_code, {finding["check"]: finding for finding in findings}


def secured(scheme):
    return spec(PATHS, components={"securitySchemes": {"s": scheme}}, servers=SERVERS)


def test_operations_lists_each_and_reports_a_broken_one_beside_its_keys(tmp_path):
    result, (good, broken) = alfred("operations", "--spec", save(tmp_path, spec(PATHS)))
    assert result.exit_code == 0
    assert good == {"operationId": "list", "method": "GET", "path": "/bills", "summary": "List"}
    assert (broken["operationId"], broken["error"]["code"]) == ("post_bills", "broken_operation")


@pytest.mark.parametrize(
    ("scheme", "kind", "variable"),
    [
        ({"type": "http", "scheme": "bearer"}, "bearer", "LEDGER_TOKEN"),
        ({"type": "http", "scheme": "basic"}, "basic", "LEDGER_LOGIN"),
        ({"type": "apiKey", "in": "query", "name": "k"}, "api_key", "LEDGER_KEY"),
        (
            {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "https://a.test/t"}}},
            "oauth2",
            "LEDGER_SECRET",
        ),
    ],
)
def test_a_starting_profile_passes_once_its_secret_is_set(
    tmp_path, monkeypatch, scheme, kind, variable
):
    alfred("init", save(tmp_path, secured(scheme)))
    assert load_config(Settings()).apis["ledger"].auth[0].type == kind
    code, findings = doctor()
    assert code == 1
    assert variable in findings["credentials ledger"]["message"]
    monkeypatch.setenv(variable, "hush")
    code, findings = doctor()
    assert code == 0
    assert "hush" not in json.dumps(findings)


@given(st.text(), st.text(min_size=1))
def test_a_specs_words_cannot_break_or_add_to_the_starting_profile(tmp_path, title, words):
    words += "\n    timeout: 1\u2028    timeout: 2"
    paths = {"/a": {"get": {"operationId": words, "summary": words}}}
    (tmp_path / "alfred.yaml").unlink(missing_ok=True)
    alfred("init", save(tmp_path, spec(paths, info={"title": title})))
    (profile,) = load_config(Settings()).apis.values()
    assert profile.model_dump(exclude_defaults=True) == {"spec": str(tmp_path / "spec.json")}


def test_init_never_overwrites(tmp_path):
    (tmp_path / "alfred.yaml").write_text("mine")
    result, _ = alfred("init", save(tmp_path, spec(PATHS)))
    assert result.exception.code == "file_exists"
    assert (tmp_path / "alfred.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("more", "key"),
    [
        ({"operations": ["lost"]}, "apis.a.operations.lost: There is no operation"),
        ({"operations": ["post_bills"]}, "apis.a.operations.post_bills: The spec's operation"),
        ({"base_url": None}, "apis.a.base_url"),
        ({"spec": "gone.json"}, "apis.a.spec"),
    ],
)
def test_doctor_names_the_key_to_fix_and_goes_on(tmp_path, more, key):
    profile = {"spec": save(tmp_path, spec(PATHS)), "base_url": "http://a.test", **more}
    save(tmp_path, {"apis": {"a": profile}}, "alfred.yaml")
    code, findings = doctor()
    assert code == 1
    assert key in findings["spec a"]["message"]
    assert findings["database"]["status"] == "ok"


def test_doctor_tries_the_blob_store_and_each_source_of_the_post(tmp_path, monkeypatch):
    box = {"host": "127.0.0.1", "port": free_port(), "username": "a", "since": "2026-01-01"}
    sources = {
        "scans": {"folder": "."},
        "gone": {"folder": "gone"},
        "mail": {"mailbox": box | {"password": {"env": "MAIL_SECRET"}}},
    }
    rules = [{"operation": "list", "source": f"intake:{name}"} for name in sources]
    profile = {"spec": save(tmp_path, spec(PATHS)), "base_url": "http://a.test", "documents": rules}
    save(
        tmp_path,
        {"apis": {"a": profile | {"operations": ["list"]}}, "intake": sources},
        "alfred.yaml",
    )
    monkeypatch.setenv("ALFRED_BLOBS", "alfred.yaml/blobs")
    code, findings = doctor()
    failed = {name for name, finding in findings.items() if finding["status"] == "failed"}
    assert (code, failed) == (1, {"blobs", "intake gone", "intake mail"})
    assert "MAIL_SECRET" in findings["intake mail"]["message"]

    monkeypatch.setenv("ALFRED_BLOBS", "blobs")
    monkeypatch.setenv("MAIL_SECRET", "hush")
    findings = doctor()[1]
    assert "127.0.0.1 is not available" in findings["intake mail"]["message"]
    assert (findings["blobs"]["status"], list(tmp_path.glob("blobs/*/*"))) == ("ok", [])


def test_a_misspelt_setting_is_refused_and_doctor_names_any_unknown_one(monkeypatch):
    monkeypatch.setenv("ALFRED_WAIT_DAYS", "30")
    monkeypatch.setenv("ALFRED_API_TOKEN", "hush")
    code, findings = doctor()
    assert (code, findings["settings"]["status"]) == (0, "warning")
    assert "WAIT_DAYS" in findings["settings"]["message"]
    assert "API_TOKEN" not in findings["settings"]["message"]
    monkeypatch.setenv("ALFRED_DATABASE_ULR", "postgresql://db.test/alfred")
    with pytest.raises(UsageError, match="Did you mean ALFRED_DATABASE_URL"):
        load_settings()


def test_kerberos_is_refused_with_the_logins_that_there_are(monkeypatch):
    monkeypatch.setenv("ALFRED_KAFKA_SASL", "GSSAPI")
    assert "'SCRAM-SHA-512' or 'OAUTHBEARER'" in doctor()[1]["settings"]["message"]


def test_variables_from_a_file_that_was_saved_on_windows_are_read(monkeypatch):
    for name, value in {"LLM": "openai", "DATABASE_URL": "sqlite:///a", "KAFKA": ""}.items():
        monkeypatch.setenv(f"ALFRED_{name}", f"{value}\r")
    settings = load_settings()
    assert (settings.llm, settings.kafka) == ("openai", None)
    assert settings.database_url.get_secret_value() == "sqlite:///a"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["erp.test/openapi.json"], "https://"), ([".", "--sample", "invoce.pdf"], "invoce.pdf")],
)
def test_init_names_the_file_that_is_not_there(arguments, said):
    assert said in alfred("init", *arguments)[0].exception.message


def test_doctor_reaches_the_broker_the_database_and_the_model(
    kafka, postgres_url, scripted_model, monkeypatch
):
    deployment = {"ALFRED_KAFKA": kafka, "ALFRED_DATABASE_URL": postgres_url}
    for name, value in (deployment | scripted_model.env).items():
        monkeypatch.setenv(name, value)
    scripted_model.say(calls("ping"), "OK")
    code, findings = doctor()
    assert (code, [name for name in findings if "model" in name]) == (0, ["model"])
    assert "brokers: 1" in findings["broker"]["message"]

    monkeypatch.setenv("ALFRED_DATABASE_URL", postgres_url + "_gone")
    monkeypatch.setenv("ALFRED_LLM_API_KEY", "wrong-hush-key")
    code, findings = doctor()
    assert (findings["database"]["status"], findings["model"]["status"]) == ("failed", "failed")
    assert "hush" not in json.dumps(findings)


@pytest.mark.parametrize(
    ("reply", "check", "status", "said"),
    [
        (Fail(429, code="credit_balance_exhausted"), "model", "failed", "no credit"),
        (Fail(400, "gemma does not support tools"), "model", "failed", "not support tools"),
        ("OK", "model functions", "warning", "did not call"),
        (calls("ping"), "model context", "warning", "OLLAMA_CONTEXT_LENGTH"),
    ],
)
def test_doctor_notices_a_model_that_will_not_do(
    scripted_model, monkeypatch, reply, check, status, said
):
    for name, value in scripted_model.env.items():
        monkeypatch.setenv(name, value)
    scripted_model.respond = lambda request: reply if "tools" in request else "OK"
    scripted_model.context_tokens = 4096
    finding = doctor()[1][check]
    assert (finding["status"], said in finding["message"]) == (status, True)
