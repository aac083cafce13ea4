"""Tying each call that a policy makes to the decision that it was made for."""

from dataclasses import replace

from llm_envs.core.types import Observation
from llm_envs.core.wording import Wording
from llm_envs.llm import CallId, Completion, Model, Request
from llm_envs.wrappers import prompt
from llm_envs.wrappers.dialogue import Attempt, Decision, read_completion


class CallRecorder(Model):
    """One seat's model in one game, which gives every request a `CallId`.

    The ids follow from the order of the calls, and not from their messages, so a subclass of
    LLMPolicy may send what it likes, as often as it likes.
    """

    def __init__(self, model: Model) -> None:
        self.output = model.output
        self._model = model
        self._next_id = CallId(decision=0, attempt=0)
        self._calls: list[Attempt] = []

    async def complete(self, request: Request) -> Completion:
        call_id = self._next_id
        self._next_id = CallId(call_id.decision, call_id.attempt + 1)
        completion = await self._model.complete(replace(request, call_id=call_id))
        if completion.attempt is not None:
            # On a resume, calls made at once may come in another order than they were stored in.
            call_id = call_id._replace(attempt=completion.attempt)
        self._calls.append(Attempt([*request.messages], completion, call_id=call_id))
        return completion

    def finish(self, decision: Decision, wording: Wording, observation: Observation) -> Decision:
        """`decision` with the id of each of its calls. Later calls belong to the next decision."""
        calls, self._calls = self._calls, []
        if not calls:
            return decision
        self._next_id = CallId(self._next_id.decision + 1, attempt=0)
        if not decision.attempts:
            return _with_verdicts(decision, calls, wording, observation)
        attempts = (replace(each, call_id=_id_of(each, calls)) for each in decision.attempts)
        return replace(decision, attempts=tuple(attempts))


def _id_of(attempt: Attempt, calls: list[Attempt]) -> CallId | None:
    """The call with the same reply or, if a subclass has edited the reply, the same messages."""
    same = [call for call in calls if call.completion is attempt.completion]
    same = same or [call for call in calls if call.messages == attempt.messages]
    return same[-1].call_id if same else None


def _with_verdicts(
    decision: Decision, calls: list[Attempt], wording: Wording, observation: Observation
) -> Decision:
    """`decision` with the attempts that its policy left out, so that a fallback counts as one.

    Replies in a format of the policy's own are not ours to judge, and are taken as usable.
    """
    reply_format = prompt.reply_format(wording)
    attempts, readings = [], []
    for call in sorted(calls, key=lambda call: call.call_id or ()):
        attempt, reading = call, None
        if any(reply_format in message["content"] for message in call.messages):
            attempt, reading = read_completion(wording, observation, call.messages, call.completion)
        attempts.append(replace(attempt, call_id=call.call_id))
        readings.append(reading)

    for index, reading in reversed(list(enumerate(readings))):
        if reading and reading.move.action == decision.move.action:
            reasoning = decision.reasoning or reading.reasoning
            notes = decision.notes or reading.notes
            return Decision(decision.move, reasoning, tuple(attempts[: index + 1]), notes)
    # A policy that overrules a usable reply has chosen its move, which is then no fallback.
    usable = [index for index, attempt in enumerate(attempts) if not attempt.fault]
    return replace(decision, attempts=tuple(attempts[: usable[-1] + 1] if usable else attempts))
