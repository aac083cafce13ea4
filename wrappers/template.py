"""The layout of a model's prompt, which a user may replace."""

import re
from collections.abc import Mapping
from pathlib import Path

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.files import read_text
from llm_envs.llm import Message

DEFAULT_TEMPLATE = """\
{rules}

{reply_format}

{personality}
---
{position}

{question}"""
FIELDS = ("rules", "reply_format", "personality", "position", "question")

# Other braces are left alone, so a template may show JSON.
_FIELD = re.compile(r"(?<!\{)\{++ *+(\w++) *+\}+")
_EMPTY_PARAGRAPH = "\0"
_DIVIDER = re.compile(r"^[^\S\n]*---[^\S\n]*$", re.MULTILINE)


class Template:
    """A prompt with {fields} to fill in. What stands above a line `---` is the system message."""

    def __init__(self, text_or_file: str | Path | None = None) -> None:
        given = str(text_or_file or DEFAULT_TEMPLATE)
        is_text = "{" in given or "\n" in given
        self.text = (given if is_text else read_text(Path(given).expanduser())).strip()
        self.fields = set(_FIELD.findall(self.text))
        if strange := self.fields - set(FIELDS):
            raise UsageError(unknown("field in the prompt template:", min(strange), FIELDS))
        if "position" not in self.fields:
            raise UsageError("The prompt template has no {position}, so it would show no game.")
        *system, user = _DIVIDER.split(self.text, maxsplit=1)
        self._parts = {"system": "".join(system), "user": user}
        if not user.strip():
            raise UsageError("The prompt template has nothing after its line ---.")

    def messages(self, values: Mapping[str, str]) -> list[Message]:
        """The chat, filled in one pass, so that a field's name in speech stays as it is."""
        filled = {
            role: _FIELD.sub(lambda field: values[field[1]] or _EMPTY_PARAGRAPH, part)
            .replace(f"\n\n{_EMPTY_PARAGRAPH}\n", "\n")
            .replace(_EMPTY_PARAGRAPH, "")
            .strip()
            for role, part in self._parts.items()
        }
        return [{"role": role, "content": text} for role, text in filled.items() if text]
