"""What the server refuses. Every request goes to the viewer that the test started."""

import json
import logging
import re
import shutil
import signal
import subprocess
import webbrowser
from urllib.parse import quote

import httpx
import pytest

from llm_envs import viewer
from llm_envs.core.errors import UsageError
from llm_envs.viewer.access import Token
from llm_envs.viewer.api import MAX_REQUEST_BYTES, Api
from tests.command import COMMAND, hear_ctrl_c
from tests.viewer.served import SMALL, Client, served

GAME = {"game": "battleship", "options": SMALL, "seats": [{"player": "mock"}]}


def test_only_the_viewer_s_own_page_is_answered(lobby, provider, tmp_path):
    port = lobby.base_url.port
    for headers in (
        {"Host": f"other.invalid:{port}"},
        {"Host": f"localhost.other.invalid:{port}", "Origin": "http://localhost.other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": provider.url},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert lobby.get("api/runs", headers=headers).status_code == 403, headers
        assert lobby.post("api/games", json=GAME, headers=headers).status_code == 403, headers
    as_form = {"content": json.dumps(GAME), "headers": {"Content-Type": "text/plain"}}
    assert lobby.post("api/games", **as_form).status_code == 403
    assert (provider.requests, list(tmp_path.iterdir())) == ([], [])

    tunnelled = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert lobby.get("api/runs", headers=tunnelled).status_code == 200
    linked = lobby.get("", headers={"Sec-Fetch-Site": "cross-site"})
    assert "frame-ancestors 'none'" in linked.headers["Content-Security-Policy"]
    assert lobby.base_url.host == "127.0.0.1"


def test_every_route_but_the_page_and_its_scripts_needs_the_token(lobby, provider, tmp_path):
    routes = Api(tmp_path, None).application(Token()).router.routes()
    asked = [(each.method, re.sub("{.*?}", "x", each.resource.canonical)) for each in routes]
    asked = [(method, path) for method, path in asked if path not in ("/", "/static")]
    assert ("POST", "/api/games") in asked
    with served(tmp_path) as other:
        wrong = ["", "Bearer", f"Bearer {lobby.token[:-1]}", f"Bearer {other.token}", b"\xe9"]
    for method, path in asked:
        for given in wrong:
            body = GAME if method == "POST" else None
            response = lobby.request(method, path, json=body, headers={"Authorization": given})
            assert response.status_code == 403, (path, given)
    assert (provider.requests, list(tmp_path.iterdir())) == ([], [])
    assert httpx.get(f"{lobby.base_url}api/games?token={lobby.token}", trust_env=False).is_success


def test_the_token_is_in_no_log_page_or_saved_file(dashboard, stored, caplog):
    caplog.set_level(logging.DEBUG, "aiohttp")
    page = dashboard.get(dashboard.address)
    assert page.headers["Referrer-Policy"] == "no-referrer"
    file = dashboard.get(f"api/games/{stored.game}/file?view=all")
    assert file.is_success
    assert dashboard.token not in page.text + file.text + caplog.text


def test_a_browser_is_opened_with_a_ticket_that_works_once(tmp_path, monkeypatch, capsys):
    seen = []

    def browse(address):
        seen.extend([address, *(httpx.get(address, trust_env=False) for _ in range(2))])
        raise InterruptedError

    monkeypatch.setattr(webbrowser, "open", browse)
    with pytest.raises(InterruptedError):
        viewer.view(tmp_path, port=0, open_browser=True)
    token = re.search(r"\?token=(\S+)", capsys.readouterr().out)[1]
    address, first, second = seen
    assert token not in address
    assert [first.headers["Location"], second.headers.get("Location")] == [f"/?token={token}", None]


def test_the_page_names_no_url_key_file_or_code(lobby, provider, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit('It was imported.')")
    monkeypatch.syspath_prepend(tmp_path)
    file = str(tmp_path / "planted.py")
    for change, cause in (
        ({"game": "planted:Game"}, "Unknown game"),
        ({"game": "web_of_lies", "options": {"dataset": file}}, "'dataset'"),
        ({"seats": [{"player": "planted:policy"}]}, "Unknown player"),
        ({"seats": [{"player": file}]}, "Unknown player"),
        ({"seats": [{"player": f"x={json.dumps(provider.settings())}"}]}, "Unknown player"),
        ({"seats": [{"player": "mock", "base_url": provider.url}]}, "'seats'"),
        ({"seats": [{"player": "mock", "api_key_env": "HOME"}]}, "'seats'"),
        ({"seats": [{"player": "mock", "personality": file}]}, "Unknown personality"),
        ({"seats": [{"player": "hunt", "personality": "calm"}]}, "not a model"),
        ({"seats": [{"player": "human"}] * 2}, "Only one seat"),
        ({"template": file}, "Unknown field 'template'"),
        ({"budget": 100}, "Unknown field 'budget'"),
        ({"options": {"size": 4}}, "'size'"),
        ({"seed": -1}, "seed"),
    ):
        response = lobby.post("api/games", json=GAME | change)
        assert (response.status_code, cause in response.json()["error"]) == (400, True), change
    assert provider.requests == []
    offer = lobby.get("api/offer").text
    assert provider.url not in offer
    assert '"dataset"' not in offer


def test_a_run_is_never_found_by_its_path(stored, tmp_path, monkeypatch):
    run = stored.cup.run
    shutil.copytree(stored.cup.folder, tmp_path / run)
    monkeypatch.chdir(tmp_path)
    with served(tmp_path / "results") as client:
        (tmp_path / "results").mkdir()
        for name in (run, f"../{run}", str(tmp_path / run)):
            path = quote(name, safe="")
            for url in (f"runs/{path}/results", f"games/{path}.0", f"games?run={path}"):
                assert client.get(f"api/{url}").status_code == 404, url
        assert client.get("static/..%2Fapi.py").is_client_error


def test_bad_requests_are_refused_with_their_cause(dashboard, stored):
    def post(body):
        return dashboard.post(
            "api/games", content=body, headers={"Content-Type": "application/json"}
        )

    for body in (b"", b"{", b"[]", b"null", b"\xff", b"[" * 50_000, b'{"game": "\\ud800"}'):
        assert post(body).status_code == 400, body
    assert post(b" " * (MAX_REQUEST_BYTES + 1)).status_code == 413
    game = f"games/{stored.game}"
    for url, cause in (
        ("games?page=0", "'page'"),
        ("games?order=seed", "'order'"),
        ("games?only=won", "Choose a player"),
        (f"{game}?view=9", "Unknown view"),
        (f"{game}/position?step=-1", "'step'"),
        (f"{game}/position?step=999", "The game ends at move"),
        (f"games/{stored.cup.run}.99999", "no finished game"),
        (f"games/{stored.cup.run}", "RUN.NUMBER"),
    ):
        assert cause in dashboard.get(f"api/{url}").json()["error"], url


def test_a_wrong_start_is_explained(dashboard, tmp_path):
    with pytest.raises(UsageError, match="Give another with --port"):
        viewer.view(tmp_path, port=dashboard.base_url.port)
    with pytest.raises(UsageError, match="offers a human seat"):
        viewer.view(tmp_path, ["human"], port=0)
    with pytest.raises(UsageError, match="A budget is 0 or more"):
        viewer.view(tmp_path, budget=-1, port=0)


def test_the_command_serves_until_ctrl_c(stored):
    command = [COMMAND, "view", "--out", stored.out, "--port", "0"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=hear_ctrl_c,
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            with Client(url) as client:
                assert len(client.ask("runs")["runs"]) == 3
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.communicate(timeout=30)[1], server.returncode) == ("", 0)
