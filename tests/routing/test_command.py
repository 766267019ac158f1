import json
import os
import subprocess
import sys

import pytest

from tests.support.scripted_model import Fail, calls

REPLY = {"responses": {"200": {"description": "OK"}}}
SPEC = {
    "openapi": "3.0.3",
    "info": {"title": "Ledger", "version": "1"},
    "paths": {
        "/bills": {
            "get": {"operationId": "listBills", "summary": "List bills", **REPLY},
            "post": {"operationId": "createBill", "summary": "Create a bill", **REPLY},
        }
    },
}


@pytest.fixture
def route(tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))

    def route(stdin, *options, env=()):
        return subprocess.run(
            [sys.executable, "-m", "alfred", "route", "--spec", "spec.json", *options],
            input=stdin,
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | dict(env),
        )

    return route


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_each_intent_is_echoed_with_its_answer_however_the_file_was_saved(route):
    done = route("\ufeff Zeig alle  Eingangsrechnungen\r\n\r\nSing".encode(), "--json", "--top=1")
    listed, sung = records(done)
    operation = {"operationId": "listBills", "method": "GET", "path": "/bills"}
    assert listed["intent"] == " Zeig alle  Eingangsrechnungen"
    assert listed["selected"] == {**operation, "summary": "List bills"}
    assert [each["operationId"] for each in listed["candidates"] if each["score"]] == ["listBills"]
    assert (sung, done.returncode) == ({"intent": "Sing", "selected": None, "candidates": []}, 0)


def test_a_bad_line_does_not_stop_the_rest(route):
    done = route(b"L\xf6sche\n" + b"x" * 9000 + b"\nList bills\n", "--json")
    codes = [record.get("error", {}).get("code") for record in records(done)]
    assert (codes, done.returncode) == (["bad_intent", "intent_too_long", None], 1)


def test_people_get_text(route):
    done = route(b"book this invoice\n", "--with-document")
    assert done.stdout.startswith(b"book this invoice  ->  createBill\n")


def test_a_configured_model_chooses(route, scripted_model):
    scripted_model.say(calls("createBill"), Fail(400))
    chosen, failed = records(route(b"Do the usual\nAgain\n", "--json", env=scripted_model.env))
    assert chosen["selected"]["operationId"] == chosen["candidates"][0]["operationId"]
    assert chosen["selected"]["operationId"] == "createBill"
    assert failed["error"]["code"] == "model_refused"
