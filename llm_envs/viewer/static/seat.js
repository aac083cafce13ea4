// A person's seat: whose turn it is, and the sending of a move.
import { card, el, fill, problem } from "./dom.js";
import { turnForm } from "./turn.js";

export class Seat {
  constructor(replay) {
    this.replay = replay;
    this.node = el("div.turn-slot");
    this.speech = el("input", { type: "text", autocomplete: "off", maxlength: 1000 });
    this.trouble = el("div");
  }

  /** The turn that the person may play now, if any. */
  get turn() {
    return this.replay.story.turn ?? null;
  }

  /** Play a move, named as a model would name it, with the speech that has been typed. */
  async play(move, wasTyped = false) {
    const { turn, replay } = this;
    if (!turn) return;
    this.types = wasTyped;
    replay.seek(replay.last);
    try {
      await replay.source.move({ turn: turn.number, move, say: this.speech.value });
    } catch (error) {
      fill(this.trouble, problem(error));
    }
  }

  onStory(story) {
    const { node } = this;
    const isSeated = this.replay.isLive && story.seat != null;
    const key = isSeated && (story.turn?.number ?? `${story.paused}`);
    if (key === this.key) return;
    this.key = key;
    const idle = [document.body, document.getElementById("main")];
    const takesFocus =
      node.contains(document.activeElement) || idle.includes(document.activeElement);
    const title = story.paused ? "Paused" : "Waiting for the others…";
    // Until the next turn the form stays, greyed, so that the page does not jump.
    if (isSeated && !story.turn && node.querySelector(".turn")) {
      node.firstChild.inert = true;
      return fill(node.querySelector("h2"), title);
    }
    if (!story.turn)
      return fill(node, isSeated && card(title, el("p.quiet", `You are player_${story.seat}.`)));
    this.speech.value = "";
    fill(this.trouble);
    fill(node, turnForm(story.turn, this));
    const start = (this.types && node.querySelector(".typed input")) || node.querySelector("h2");
    if (takesFocus) start.focus({ preventScroll: true });
  }
}
