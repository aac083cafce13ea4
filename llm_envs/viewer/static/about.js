// What there is to look up about a game: its seats, its position as text, its rules and the keys.
import { el, fill } from "./dom.js";
import { keyList } from "./keys.js";
import { seatsTable } from "./outcome.js";

export class About {
  constructor(replay) {
    this.replay = replay;
    this.seats = el("div");
    this.text = el("pre", { tabindex: 0, role: "group", "aria-label": "The position as text" });
    this.textFold = el("details", el("summary", "The position as text"), this.text);
    this.node = el(
      "section.card.reference",
      el("h2", "About this game"),
      this.seats,
      this.textFold,
      el("details", el("summary", "Rules"), el("p.rules", replay.story.rules)),
      keyList(),
    );
  }

  onStep() {
    const { story, isOver } = this.replay;
    fill(
      this.seats,
      seatsTable(story, isOver),
      story.seed && el("p.quiet.aside", `${story.id} · seed ${story.seed}`),
    );
  }

  onPosition({ picture, text }) {
    fill(this.text, text);
    this.textFold.hidden = !picture;
  }
}
