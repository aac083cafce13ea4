// The events so far, move by move.
import { badge, card, el, fill, query, route } from "./dom.js";

const LOG_LENGTH = 300;

function logEntry(story, step, href) {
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

export class EventLog {
  constructor(replay) {
    this.replay = replay;
    this.list = el("ol.log", {
      tabindex: 0,
      "aria-label": "Events so far",
      onclick: (event) => this.followLink(event),
    });
    this.spoken = el("p.unseen", { role: "status" });
    this.node = card("Events", this.list, this.spoken);
    this.node.classList.add("events");
  }

  onStory(story, isWhole) {
    if (isWhole) fill(this.list);
  }

  onStep(step) {
    const { list, replay } = this;
    if (!replay.story.frames.length) return;
    const first = Math.max(0, step - LOG_LENGTH);
    const kept = new Map([...list.children].map((entry) => [Number(entry.dataset.step), entry]));
    const link = (step) => `#${route().path}${query(replay.place(step))}`;
    const entries = Array.from({ length: step - first + 1 }, (_, index) => first + index).map(
      (step) => kept.get(step) ?? logEntry(replay.story, step, link(step)),
    );
    for (const entry of entries) entry.ariaCurrent = entry === entries.at(-1) ? "step" : null;
    fill(list, entries).scrollTop = entries.at(-1).offsetTop;
    if (!replay.playing) fill(this.spoken, entries.at(-1).lastChild.textContent);
  }

  followLink(event) {
    const entry = event.target.closest("li");
    if (!entry || event.ctrlKey || event.metaKey || `${getSelection()}`) return;
    event.preventDefault();
    this.replay.seek(Number(entry.dataset.step));
  }
}
