// What is happening in a game, or how it ended.
import { el, fill } from "./dom.js";
import { ending } from "./outcome.js";

export class Status {
  constructor(replay) {
    this.replay = replay;
    this.node = el("div", { role: "status" });
  }

  onStory() {
    this.onStep();
  }

  onStep() {
    const { story, isOver } = this.replay;
    const text = isOver ? ending(story) : story.reason && `The game was stopped. ${story.reason}`;
    if ((text ?? "") !== this.node.textContent) fill(this.node, text && el("p.notice", text));
  }
}
