"""Plain sentences against a real Gitea, without an LLM. Each is judged from the server's state."""

import json
import secrets

import httpx
import pytest

from alfred.compose import running
from alfred_shared.config.access import Actor
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.runtime.run_client import RunClient
from alfred_shared.schema import pointers
from tests.support.books_fixtures import Office

REPO = "/repos/{org}/atlas"
# The sentence, then where to look and what must be there. A read is judged by its reply.
SENTENCES = [
    ("Erstelle ein privates Repository namens {own}", "/repos/alfred/{own}", {"/private": True}),
    ('Create a repository called atlas in the organization {org} with the description "Maps"',
     REPO, {"/description": "Maps", "/private": False}),
    ("Add {user} as a collaborator to {org}/atlas with write access",
     REPO + "/collaborators/{user}/permission", {"/permission": "write"}),
    ('Create an issue "Legend is cut off" in {org}/atlas and assign it to {user}',
     REPO + "/issues/1", {"/title": "Legend is cut off", "/assignees/0/login": "{user}"}),
    ('Neues Issue in {org}/atlas: "Maßstab prüfen", fällig am 14.09.2027',
     REPO + "/issues/2", {"/title": "Maßstab prüfen", "/due_date": "2027-09-14"}),
    ('Comment on issue 1 in {org}/atlas: "Only in Firefox"',
     REPO + "/issues/1/comments", {"/0/body": "Only in Firefox"}),
    ("Close issue 1 in {org}/atlas", REPO + "/issues/1", {"/state": "closed"}),
    ("Welche Issues in {org}/atlas sind geschlossen?", None, {"/0/number": 1, "/1": None}),
    ("List the issues in {org}/atlas that are not closed", None, {"/0/number": 2, "/1": None}),
    ("Reopen issue 1 in {org}/atlas", REPO + "/issues/1", {"/state": "open"}),
    ('Rename issue 2 in {org}/atlas to "Check the scale"',
     REPO + "/issues/2", {"/title": "Check the scale"}),
    ("Create a label called cartography with the color #00aa55 in {org}/atlas",
     REPO + "/labels", {"/0/name": "cartography", "/0/color": "00aa55"}),
    ('Lege in {org}/atlas den Meilenstein "Herbst" an, fällig am 1. Oktober 2027',
     REPO + "/milestones", {"/0/title": "Herbst", "/0/due_on": "2027-10-01"}),
    ('Create an issue "Print run" in {org}/atlas with the milestone "Herbst"',
     REPO + "/issues/3", {"/milestone/title": "Herbst"}),
    ("Set the deadline of issue 3 in {org}/atlas to 20 September 2027",
     REPO + "/issues/3", {"/due_date": "2027-09-20"}),
    ("Create the branch new-legend from main in {org}/seeded",
     "/repos/{org}/seeded/branches/new-legend", {"/name": "new-legend"}),
    ("Lösche den Branch new-legend in {org}/seeded",
     "/repos/{org}/seeded/branches", {"/0/name": "main", "/1": None}),
    ("Create a draft release with the tag v0.3.0 in {org}/seeded",
     "/repos/{org}/seeded/releases", {"/0/tag_name": "v0.3.0", "/0/draft": True}),
    ("Make {org}/atlas private", REPO, {"/private": True}),
    ("Archive the repository {org}/atlas", REPO, {"/archived": True}),
]  # fmt: skip


@pytest.fixture
def server(gitea):
    headers = {"Authorization": f"token {gitea.token}"}
    with httpx.Client(base_url=f"{gitea.url}/api/v1", headers=headers) as client:
        yield client


@pytest.fixture
def names(server):
    """A new user, and a new organisation with a repository that has a commit."""
    suffix = "".join(secrets.choice("bcdfghjk") for _ in range(6))
    org, user = f"geo{suffix}", f"ines{suffix}"
    account = {"username": user, "email": f"{user}@example.com", "password": secrets.token_hex()}
    seeded = {"name": "seeded", "auto_init": True, "default_branch": "main"}
    server.post("/admin/users", json=account).raise_for_status()
    server.post("/orgs", json={"username": org}).raise_for_status()
    server.post(f"/orgs/{org}/repos", json=seeded).raise_for_status()
    return {"org": org, "user": user, "own": f"diary{suffix}"}


@pytest.fixture
async def say(gitea, server, tmp_path, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", gitea.token)
    paths = server.get(gitea.spec).json()["paths"].values()
    auth = {"type": "api_key", "parameter": "Authorization", "prefix": "token"}
    profile = {
        "spec": gitea.spec,
        "base_url": f"{gitea.url}/api/v1",
        "auth": auth | {"secret": {"env": "GITEA_TOKEN"}},
        "operations": {each["operationId"]: None for path in paths for each in path.values()},
    }
    (tmp_path / "alfred.yaml").write_text(json.dumps({"apis": {"gitea": profile}}))
    async with running(Settings(config=tmp_path / "alfred.yaml")) as context:
        client = RunClient(context)
        context.bus.watch(Topic.PROGRESS, client.hear)
        office = Office(context, client, Actor(name="clerk"))

        async def run(intent):
            return await office.start(api="gitea", operation=None, intent=intent, yes=True)

        yield run


async def test_each_sentence_does_what_it_says_with_no_question(say, server, names):
    misses = []
    for sentence, path, expected in SENTENCES:
        result = await say(sentence.format(**names))
        if result.status != "succeeded":
            misses.append((sentence, result.feedback))
            continue
        state = server.get(path.format(**names)).json() if path else result.calls[0].reply.body
        for pointer, value in expected.items():
            found = pointers.find(state, pointer)
            found = found[:10] if "/due_" in pointer else found
            if found != (value.format(**names) if isinstance(value, str) else value):
                misses.append((sentence, pointer, found))
    assert misses == []
