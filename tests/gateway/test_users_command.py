import json

import pytest
from typer.testing import CliRunner

from alfred.commands.users import app
from alfred_shared.errors import AlfredError
from tools.stack import ROOT


def users(*arguments, stdin=None):
    done = CliRunner().invoke(app, ["users", *arguments, "--json"], stdin, catch_exceptions=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def refusal(*arguments, stdin=None):
    with pytest.raises(AlfredError) as caught:
        users(*arguments, stdin=stdin)
    return caught.value.code


def test_there_is_no_user_until_one_is_added_and_each_gets_their_own_password():
    assert users("list") == []
    (ada,), (bob,) = users("add", "Ada", "--role", "finance"), users("add", "bob")
    assert len(ada["password"]) > 20 and ada["password"] != bob["password"]
    listed = users("list")
    assert [(u["name"], u["roles"]) for u in listed] == [("ada", ["finance"]), ("bob", [])]
    assert "password" not in listed[0]


def test_a_role_that_allows_nothing_is_pointed_out(monkeypatch):
    monkeypatch.setenv("ALFRED_CONFIG", str(ROOT / "examples" / "alfred.yaml"))
    roles = ["--role", "admn", "--role", "finance", "--role", "approver"]
    said = CliRunner().invoke(app, ["users", "add", "ada", *roles]).stderr
    assert said.splitlines() == [
        "alfred: No profile names the role admn. The known ones: admin, approver, finance."
    ]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["topic:"], "bad_name"),
        (["rule:small"], "bad_name"),
        (["ada", "--role", "local"], "bad_role"),
        (["ada", "--role", "topic"], "bad_role"),
        (["ada", "--role", "a,b"], "bad_role"),
        (["ada", "--password-stdin"], "bad_password"),
    ],
)
def test_reserved_names_reserved_roles_and_short_passwords_are_refused(arguments, code):
    assert refusal("add", *arguments, stdin="short\n") == code
    assert users("list") == []


def test_roles_are_shown_replaced_or_taken_away():
    users("add", "ada", "--role", "finance")
    assert users("roles", "ada")[0]["roles"] == ["finance"]
    assert users("roles", "ada", "approver")[0]["roles"] == ["approver"]
    assert users("roles", "ada", "--none")[0]["roles"] == []


def test_a_token_is_shown_once_and_revoked_by_its_id():
    users("add", "ada")
    (made,) = users("token", "ada", "--label", "erp")
    (listed,) = users("tokens", "ada")
    assert (listed["id"], listed["label"]) == (made["id"], "erp")
    assert made["token"] not in str(listed)
    assert refusal("revoke", "ada", "nothing") == "unknown_token"
    assert users("revoke", "ada", made["id"]) == [{"revoked": 1}]
    assert users("tokens", "ada") == []


def test_a_removed_name_is_not_given_out_again():
    users("add", "ada")
    users("remove", "ada")
    assert (refusal("add", "ada"), refusal("enable", "ada")) == ("user_exists", "unknown_user")
