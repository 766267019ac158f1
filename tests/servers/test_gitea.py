import json


def test_a_call_reaches_gitea_through_its_own_spec(gitea, run_alfred, tmp_path):
    auth = {"type": "api_key", "parameter": "Authorization", "prefix": "token"}
    profile = {
        "spec": gitea.spec,
        "base_url": f"{gitea.url}/api/v1",
        "auth": auth | {"secret": {"env": "GITEA_TOKEN"}},
    }
    (tmp_path / "alfred.yaml").write_text(json.dumps({"apis": {"gitea": profile}}))
    arguments = ("run", "who am I", "--operation", "userGetCurrent", "--json")
    result = run_alfred(*arguments, env={"GITEA_TOKEN": gitea.token}).one
    assert result["calls"][0]["reply"]["body"]["login"] == "alfred"
