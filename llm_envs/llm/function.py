"""Any function from messages to text, as a model."""

import copy
import inspect
import time
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from llm_envs.llm.loop import in_thread
from llm_envs.llm.model import Completion, Message, Model, ModelError, Request

ChatFunction: TypeAlias = Callable[[list[Message]], str | Awaitable[str]]


class FunctionModel(Model):
    """A function as a model. It runs in a thread, so that games can wait for it side by side."""

    def __init__(self, function: ChatFunction) -> None:
        self._function = function

    async def complete(self, request: Request) -> Completion:
        name = getattr(self._function, "__name__", type(self._function).__name__)
        started = time.monotonic()
        try:
            reply = await in_thread(self._function, copy.deepcopy(request.messages))
            text = await reply if inspect.isawaitable(reply) else reply
        except (Exception, SystemExit) as error:
            raise ModelError(f"{name} raised {error!r}") from error
        if not isinstance(text, str):
            raise ModelError(f"{name} must return the reply as a str, not {type(text).__name__}.")
        return Completion(text, seconds=time.monotonic() - started)
