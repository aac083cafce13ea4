"""The sheet of a dry run."""

from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.reports.sheets.cells import count
from llm_envs.arena.reports.sheets.sheet import Cell, Sheet, TextTable, sheets
from llm_envs.arena.run.forecast import THINKING_REPLY_TOKENS, USUAL_REPLY_TOKENS, Forecast


@sheets.register
def _(result: Forecast) -> list[Sheet]:
    rows = [
        [
            Cell(each.name),
            *(Cell(f"{count:,}") for count in (each.calls, each.input_tokens, each.output_tokens)),
            *(Cell(dollars(cost)) for cost in (each.cost, each.cost_if_thinking)),
        ]
        for each in result.players
    ]
    grid = TextTable(["model", "calls", "tokens in", "tokens out", "cost", "if it thinks"], rows)
    notes = [
        f"Estimated from sample games, at {USUAL_REPLY_TOKENS} tokens a reply, or"
        f" {THINKING_REPLY_TOKENS:,} if it thinks, as most current models do by default."
        " Speech, memory and beliefs are added to that. Unusable replies add calls, and cached"
        " prompts cost less.",
        "No model was called for this, and nothing was stored.",
    ]
    games = count(result.games, result.counting)
    if result.is_upper_limit:
        games = f"at most {games}"
    if not rows:
        return [Sheet(result, f"{result.game}: {games}", "", [], ["No player is a model."])]
    return [Sheet(result, f"{result.game}: {games}", "", [grid], notes)]
