"""The command `games`."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from llm_envs.core import registry
from llm_envs.core.settings import as_typed


def games() -> None:
    """List the games, with their options and baselines."""
    console = Console(markup=False, highlight=False)
    for name in registry.game_names():
        game = registry.game_class(name)
        console.print(Text.assemble((name, "bold"), f": {game.__doc__ or ''}"))
        console.print(f"Baselines: {', '.join(registry.baselines(name))}")
        table = Table("option", "default", "values", box=None)
        for option, field in game.options_type.model_fields.items():
            table.add_row(option, as_typed(field.default), field.description)
        console.print(table)
        console.print()
