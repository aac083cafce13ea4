"""The pages of a study, of team against team, and of graded positions."""

import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from llm_envs import arena
from tests.provider import Provider, any_legal_move, chat
from tests.viewer.browsing import button, check_access, visit
from tests.viewer.served import FIVE, MARKUP, model, served

POSITIONS = 30


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A study of a model whose first reply is unusable, and a tournament of teams."""

    def explained(body):
        reply = json.loads(any_legal_move(body).body["choices"][0]["message"]["content"])
        return chat(json.dumps(reply | {"explanation": MARKUP}))

    quiet = {"out": tmp_path_factory.mktemp("results"), "progress": False}
    with Provider() as provider:
        provider.script, provider.answer = [chat("Let me think.")], explained
        study = arena.study(
            ["leduc_poker", "battleship_compact"],
            [model(provider), "random"],
            positions=POSITIONS,
            concurrency=1,
            **quiet,
        )
        provider.shutdown()
    teams = arena.tournament(
        "avalon", ["loyal", "random"], format="teams", games=40, options=FIVE, grade=False, **quiet
    )
    answers = arena.Store(quiet["out"]).rows("FROM answers WHERE player = 'mock' ORDER BY position")
    with served(quiet["out"]) as client:
        yield SimpleNamespace(client=client, study=study, teams=teams, answers=answers)


def test_a_scorecard_leads_to_each_answer_to_a_position(page, results):
    study = results.study
    visit(page, results.client, f"runs/{study.run}")
    means = page.get_by_role("list", name="Mean scores").locator("b")
    scores = (each.metrics["score"].mean for each in study.ranked)
    expect(means).to_have_text([f"{each:.2f}".replace("-", "\N{MINUS SIGN}") for each in scores])
    check_access(page)

    task = next(each.section.task for each in study.tasks if each.game == "leduc_poker")
    page.get_by_role("group", name="Score by task").get_by_role("link", name=task).click()
    button(page, "Next").click()
    expect(page.locator(".pager")).to_contain_text(f"26\N{EN DASH}{POSITIONS} of {POSITIONS}")
    check_access(page)
    page.get_by_role("link", name="Position 27").click()
    (answer,) = (a for a in results.answers if (a["game"], a["position"]) == ("leduc_poker", 27))
    card = page.locator(".card", has=page.get_by_role("heading", name="mock"))
    expect(card.locator(".played")).to_contain_text(answer["move"])
    expect(card.locator(".reasoning")).to_have_text(MARKUP)
    expect(page.locator(".ratings .name").first).to_contain_text(answer["best_move"])
    card.get_by_text("Prompt and reply").click()
    check_access(page)
    page.get_by_role("link", name="Next").click()
    expect(page.locator("h1")).to_contain_text("position 28")


def test_positions_agree_with_the_table_of_answers(results):
    client, path = results.client, f"runs/{results.study.run}"
    for task in results.study.tasks:
        name = task.section.task
        stored = [each for each in results.answers if each["game"] == task.game]
        listed = client.ask(f"{path}/positions", task=name, order="hardest")["positions"]
        rewards = [stored[each["number"]]["reward"] for each in listed]
        assert rewards == sorted(each["reward"] for each in stored)[: len(listed)]

    (failed,) = (each for each in results.answers if each["fault"])
    name = results.study.tasks[failed["section"]].section.task
    position = client.ask(f"{path}/position", task=name, number=failed["position"])
    (answer,) = (each for each in position["answers"] if each["player"] == "mock")
    (attempt,) = answer["decision"]["attempts"]
    assert (answer["reward"], attempt["completion"]["text"]) == (0, "Let me think.")
    assert position["text"] in attempt["messages"][-1]["content"]


def test_a_position_that_is_not_there_is_refused_by_name(results):
    study, teams = (f"api/runs/{each.run}" for each in (results.study, results.teams))
    for path, cause in (
        (f"{study}/position?number={POSITIONS}", f"no stored position number {POSITIONS}"),
        (f"{study}/positions?task=chess", "no graded positions of 'chess'"),
        (f"{teams}/positions", "no graded positions"),
    ):
        response = results.client.get(path)
        assert (response.status_code, cause in response.json()["error"]) == (404, True)


def test_the_team_matrix_has_each_matchup_in_its_cell(page, results):
    visit(page, results.client, f"runs/{results.teams.run}")
    matrix = page.get_by_role("group", name="Team against team")
    columns = matrix.locator("thead th").all_text_contents()[1:]
    for match in results.teams.teams.matrix:
        row = matrix.get_by_role("row").filter(
            has=page.get_by_role("rowheader", name=match.minority)
        )
        cell = row.locator("td").nth(columns.index(match.majority))
        expect(cell.locator("b")).to_have_text(f"{match.win_rate.mean:.0%}")
        expect(cell).to_contain_text(f"{match.games} games")
    check_access(page)
