// The playback controls.
import { el, fill, icon, number, select } from "./dom.js";

const PACES = [
  [2, "Slow"],
  [0.8, "Normal"],
  [0.25, "Fast"],
  [0, "Fastest"],
];
const FEW_MOVES_TO_STEP = 10;

const iconButton = (name, label, onclick) =>
  el("button.icon", { "aria-label": label, title: label, onclick }, icon(name));

export class Transport {
  constructor(replay) {
    this.replay = replay;
    this.play = iconButton("play", "Play", () => replay.toggle());
    this.slider = el("input", {
      type: "range",
      min: 0,
      "aria-label": "Move",
      oninput: () => replay.seek(this.slider.valueAsNumber),
    });
    this.counter = el("span.counter");
    this.pace = select(PACES, replay.pace, (pace) => replay.setPace(Number(pace)));
    this.pace.ariaLabel = "Speed";
    this.node = el(
      "div.transport",
      { role: "group", "aria-label": "Playback" },
      el(
        "div.buttons",
        iconButton("first", "Go to the start", () => replay.seek(0)),
        iconButton("back", "Previous move", () => replay.seek(replay.step - 1)),
        this.play,
        iconButton("next", "Next move", () => replay.forward()),
        iconButton("last", "Go to the end", () => replay.seek(replay.last)),
      ),
      this.slider,
      this.counter,
      this.pace,
    );
  }

  onStory(story) {
    if (this.replay.isLive) this.pace.value = story.pace;
    this.onStep(Math.min(this.replay.step, this.replay.last));
  }

  onStep(step) {
    const { last, isMoving } = this.replay;
    const label = isMoving ? "Pause" : "Play";
    // A new icon under the pointer would swallow a click.
    if (label !== this.play.title) fill(this.play, icon(label.toLowerCase()));
    this.play.ariaLabel = this.play.title = label;
    Object.assign(this.slider, {
      max: last,
      value: step,
      ariaValueText: `Move ${step} of ${last}`,
    });
    this.node.classList.toggle("at-hand", last > FEW_MOVES_TO_STEP);
    fill(this.counter, `${number(step)} / ${number(last)}`);
  }
}
