// The details of one move.
import { badge, capital, card, dollars, el, fill, number } from "./dom.js";
import { parsedPicture } from "./svg.js";

const FAULTS = { invalid: "unusable", cut_off: "cut off", refused: "refused" };

export const seatName = (story, seat) => `player_${seat} · ${story.players[seat]}`;

export const regretText = (story, move) => `${move.regret.toFixed(2)} ${story.regret_unit}`;

export const fact = (label, value) => el("div", el("dt", label), el("dd", value));
const verbatim = (label, text) => [
  el("h4", label),
  el("pre", { tabindex: 0, role: "group", "aria-label": label }, text || "(empty)"),
];

/** `opened` holds the folds that the reader has opened, which stay open from move to move. */
function fold(opened, key, summary, ...children) {
  const ontoggle = ({ target }) => (target.open ? opened.add(key) : opened.delete(key));
  return el("details", { open: opened.has(key), ontoggle }, el("summary", summary), children);
}

function attemptFold(opened, attempt, index, attempts) {
  const { completion: reply, messages, fault, problem } = attempt;
  const used =
    reply.input_tokens != null &&
    `${number(reply.input_tokens)} tokens in and ${number(reply.output_tokens ?? 0)} out`;
  const cached = reply.cached_tokens > 0 && `${number(reply.cached_tokens)} cached`;
  const summary = attempts.length > 1 ? `Prompt and reply, try ${index + 1} ` : "Prompt and reply ";
  return fold(
    opened,
    index,
    [summary, fault && badge(FAULTS[fault], "warn")],
    el(
      "p.quiet",
      [reply.model, used, cached, `${reply.seconds.toFixed(1)} s`, `cost ${dollars(reply.cost)}`]
        .filter(Boolean)
        .join(" · "),
    ),
    messages.map(({ role, content }) => verbatim(`Prompt: ${role}`, content)),
    reply.reasoning && verbatim("Thinking", reply.reasoning),
    verbatim("Reply", reply.text),
    fault && el("p.notice", problem),
  );
}

/** A model's reasoning, its private notes, and each of its prompts and replies. */
export const decisionDetails = (decision, opened) => [
  decision.reasoning && [
    el("h3", "Reasoning"),
    el("p.reasoning", { tabindex: 0 }, decision.reasoning),
  ],
  Object.entries(decision.notes).map(([name, note]) => [
    el("h3", capital(name)),
    el("p.reasoning", { tabindex: 0 }, note),
  ]),
  decision.attempts.map((...each) => attemptFold(opened, ...each)),
];

/** The move that was played, and beside it a better one if there is any. */
function playedAndBetter(move) {
  const played = [move.name, move.fault && [" ", badge("fallback", "warn")]];
  if (!(move.regret > 0 && move.best)) return el("p.played", played);
  const side = (kind, label, name) => el(`div.${kind}`, el("dt", label), el("dd.played", name));
  return el("dl.versus", side("worse", "✗ Played", played), side("better", "✓ Better", move.best));
}

function moveDetails(story, step, { decision, mistake }, opened) {
  const { move } = story.frames[step];
  if (!step) return el("p.quiet", "No move has been made yet.");
  if (!move) {
    const remedy = story.views.includes("all")
      ? " The all-seeing view has each move’s details."
      : "";
    return el("p.quiet", `This view has only the events of this move.${remedy}`);
  }
  return [
    el("p.quiet", seatName(story, move.seat)),
    playedAndBetter(move),
    move.fault && el("p.quiet", "No reply could be used, so this move is not the model’s own."),
    move.say && el("p.speech", el("q", el("bdi", move.say))),
    (move.regret != null || move.calls > 0) &&
      el(
        "dl.facts",
        move.regret != null && fact("Regret", regretText(story, move)),
        move.calls > 0 && [
          fact("Retries", move.calls - 1),
          fact("Tokens", number(move.tokens)),
          fact("Cost", dollars(move.cost)),
        ],
      ),
    mistake && [el("h3", "What the seat saw, with the moves marked"), parsedPicture(mistake)],
    decision && decisionDetails(decision, opened),
  ];
}

export class MoveCard {
  opened = new Set();

  constructor() {
    [this.title, this.details] = [el("span"), el("div.move")];
    this.node = card(this.title, this.details);
  }

  onStory(story) {
    this.node.hidden = story.seat != null;
  }

  onPosition(position, step, story) {
    const { details } = this;
    fill(this.title, step ? `Move ${number(step)}` : "The start");
    const hadFocus = details.contains(document.activeElement);
    fill(details, moveDetails(story, step, position, this.opened));
    if (hadFocus) details.querySelector("summary")?.focus({ preventScroll: true });
  }
}
