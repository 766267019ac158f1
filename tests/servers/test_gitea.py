import json
import uuid

import httpx
import pytest

from tests.support.assistants import over_stdio


@pytest.fixture
def env(gitea, tmp_path):
    auth = {"type": "api_key", "parameter": "Authorization", "prefix": "token"}
    profile = {
        "spec": gitea.spec,
        "base_url": f"{gitea.url}/api/v1",
        "auth": auth | {"secret": {"env": "GITEA_TOKEN"}},
    }
    (tmp_path / "alfred.yaml").write_text(json.dumps({"apis": {"gitea": profile}}))
    return {
        "GITEA_TOKEN": gitea.token,
        "ALFRED_CONFIG": str(tmp_path / "alfred.yaml"),
        "ALFRED_HOME": str(tmp_path / "home"),
    }


def test_a_call_reaches_gitea_through_its_own_spec(env, run_alfred):
    result = run_alfred("run", "who am I", "--operation", "userGetCurrent", "--json", env=env).one
    assert result["calls"][0]["reply"]["body"]["login"] == "alfred"


async def test_an_assistant_finds_an_operation_and_its_write_waits_for_a_person(
    gitea, env, run_alfred
):
    name = f"mcp-{uuid.uuid4().hex[:8]}"

    def exists():
        return httpx.get(f"{gitea.url}/api/v1/repos/alfred/{name}", trust_env=False).is_success

    async with over_stdio(env=env) as assistant:
        found = await assistant.use("search", query="create a repository")
        assert "createCurrentUserRepo" in [hit["name"] for hit in found["operations"]]
        described = await assistant.use("describe", operation="createCurrentUserRepo")
        assert (described["write"], described["arguments_schema"]["required"]) == (True, ["name"])
        run = await assistant.use(
            "call", operation="createCurrentUserRepo", arguments={"name": name}, request_id=name
        )
        assert (run["status"], exists()) == ("needs_approval", False)

        run_alfred("approve", run["run"], "--json", env=env)
        assert (await assistant.use("get_run", run=name))["status"] == "succeeded"
        repo = {"owner": "alfred", "repo": name}
        read = await assistant.use("call", operation="repoGet", arguments=repo)
    assert (read["calls"][0]["reply"]["name"], exists()) == (name, True)
