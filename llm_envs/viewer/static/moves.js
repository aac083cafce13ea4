// Telling moves: the log, the details of one, and the worst of a game.
import { badge, capital, dollars, el, number, signed, sum, table } from "./dom.js";

const WORST_SHOWN = 8;
const FAULTS = { invalid: "unusable", cut_off: "cut off", refused: "refused" };

export const seatName = (story, seat) => `player_${seat} · ${story.players[seat]}`;

const regretText = (story, move) => `${move.regret.toFixed(2)} ${story.regret_unit}`;

export function logEntry(story, step, href) {
  const { move, events } = story.frames[step];
  const lines = events.map(({ text, speaker, secret }) =>
    el(
      speaker == null ? "p" : "p.speech",
      secret && [badge("secret", "secret"), " "],
      speaker == null ? text : [el("b", `player_${speaker} `), el("q", el("bdi", text))],
    ),
  );
  if (!lines.length) {
    lines.push(
      el(
        "p.quiet",
        move ? `player_${move.seat}: ${move.name}` : step ? "A hidden move." : "The game begins.",
      ),
    );
  }
  return el(
    "li",
    { "data-step": step },
    el("a", { href, tabindex: -1, "aria-label": `Go to move ${step}` }, step),
    el("div", lines, move?.fault && badge("fallback", "warn")),
  );
}

const fact = (label, value) => el("div", el("dt", label), el("dd", value));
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

export function moveDetails(story, step, decision, opened) {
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
    el("p.played", move.name, " ", move.fault && badge("fallback", "warn")),
    move.fault && el("p.quiet", "No reply could be used, so this move is not the model’s own."),
    move.say && el("p.speech", el("q", el("bdi", move.say))),
    (move.regret != null || move.calls > 0) &&
      el(
        "dl.facts",
        move.regret != null && fact("Regret", regretText(story, move)),
        move.regret > 0 && move.best && fact("Best move", move.best),
        move.calls > 0 && [
          fact("Retries", move.calls - 1),
          fact("Tokens", number(move.tokens)),
          fact("Cost", dollars(move.cost)),
        ],
      ),
    decision && [
      decision.reasoning && [
        el("h3", "Reasoning"),
        el("p.reasoning", { tabindex: 0 }, decision.reasoning),
      ],
      Object.entries(decision.notes).map(([name, note]) => [
        el("h3", capital(name)),
        el("p.reasoning", { tabindex: 0 }, note),
      ]),
      decision.attempts.map((...each) => attemptFold(opened, ...each)),
    ],
  ];
}

/** Graded moves by regret, then fallbacks, then moves that had to be asked for again. */
export function worstMoves(story) {
  const rank = ({ regret, fault, calls }) =>
    regret >= 0.005 ? 2 + regret : fault ? 2 : Number(calls > 1);
  return story.frames
    .map(({ move }, step) => ({ step, move }))
    .filter(({ move }) => move && rank(move))
    .sort((a, b) => rank(b.move) - rank(a.move))
    .slice(0, WORST_SHOWN);
}

export function worstList(story, worst, go) {
  const lost = (move) => `regret ${regretText(story, move)}${move.best ? `, best ${move.best}` : ""}`;
  const why = (move) => (move.regret >= 0.005 ? lost(move) : move.fault ? "fallback" : "retried");
  return el(
    "ol.worst",
    worst.map(({ step, move }) =>
      el(
        "li",
        el(
          "button",
          { onclick: () => go(step) },
          el("b", move.name),
          el("small", `${why(move)} · player_${move.seat}`),
        ),
      ),
    ),
  );
}

export function seatsTable(story, isOver) {
  const moves = story.frames.map((frame) => frame.move).filter((move) => move?.calls);
  const withUsage = moves.length > 0 && story.view === "all";
  if (!(withUsage || isOver)) return null;
  const rows = story.players.map((name, seat) => {
    const own = moves.filter((move) => move.seat === seat);
    const cost = own.some((move) => move.cost == null) ? null : sum(own, (move) => move.cost);
    const usage = [
      number(sum(own, (move) => move.calls)),
      number(sum(own, (move) => move.tokens)),
      dollars(cost),
    ];
    return [
      `player_${seat}`,
      name,
      ...(withUsage ? usage.map((text) => (own.length ? text : "–")) : []),
      ...(isOver ? [el("b", signed(story.rewards[seat]))] : []),
    ];
  });
  const columns = [
    "Seat",
    "Player",
    ...(withUsage ? ["Calls", "Tokens", "Cost"] : []),
    ...(isOver ? ["Reward"] : []),
  ];
  return table("Seats", columns, rows, 2);
}

export function ending({ players, rewards, truncated }) {
  if (truncated) return "The game was truncated: it reached its limit of moves.";
  if (players.length === 1) return `The game is over, with a reward of ${signed(rewards[0])}.`;
  const winners = [...players.keys()].filter((seat) => rewards[seat] > 0);
  if (!winners.length) return "The game is over, and nobody won.";
  const list = new Intl.ListFormat("en-GB").format(
    winners.map((seat) => `player_${seat} (${players[seat]})`),
  );
  return `The game is over: ${list} won.`;
}
