// The choice of a view, and of the heat map.
import { el, field, fill, options, select } from "./dom.js";
import { seatName } from "./moves.js";

export class Toolbar {
  constructor(replay) {
    this.replay = replay;
    this.view = select([], "", (view) => replay.load(view));
    this.heat = el("input", { type: "checkbox", onchange: () => replay.toggleHeat() });
    this.heatField = field("Heat map", this.heat);
    this.heatField.hidden = true;
    this.node = el("div.toolbar", field("View", this.view), this.heatField);
  }

  onStory(story, isWhole) {
    if (!isWhole) return;
    const label = (view) =>
      ({ all: "All-seeing", public: "Public" })[view] ?? seatName(story, view);
    const choices = story.views.map((view) => [view, label(view)]);
    fill(this.view, options(choices, story.view)).disabled = choices.length === 1;
  }

  onStep() {
    this.heat.checked = this.replay.heat;
  }

  onPosition(position) {
    this.heatField.hidden = !position.has_heat;
  }
}
