// The keyboard in a game's page.
import { el } from "./dom.js";

const KEYS = [
  ["← →", "a move back or on"],
  ["Home End", "the start or the end"],
  ["Space", "play or pause"],
  ["V", "the next view"],
  ["H", "the heat map"],
  ["W", "the next worst move"],
];

export function keyList() {
  const caps = (keys) => keys.split(" ").map((key) => el("kbd", key));
  const rows = KEYS.map(([keys, use]) => el("div", el("dt", caps(keys)), el("dd", use)));
  return el("details.keys", el("summary", "Keyboard"), el("dl", rows));
}

/** Whether the focused control has a use of its own for the key. */
function isTaken({ target, key }) {
  if (target.matches("input[type=text], input[type=number], textarea, select")) return true;
  if (key === " ") return target.matches("button, summary, input[type=checkbox]");
  const scrolls = "pre, .scrolls, .turn input[type=range]";
  return key.length > 1 && target.matches(scrolls);
}

export function pressKey(replay, event) {
  const { key, ctrlKey, metaKey, altKey, defaultPrevented } = event;
  if (ctrlKey || metaKey || altKey || defaultPrevented || isTaken(event)) return;
  const { views, view } = replay.story;
  const action = {
    ArrowLeft: () => replay.seek(replay.step - 1),
    ArrowRight: () => replay.forward(),
    Home: () => replay.seek(0),
    End: () => replay.seek(replay.last),
    " ": () => replay.toggle(),
    v: () => replay.load(views[(views.indexOf(view) + 1) % views.length]),
    h: () => replay.toggleHeat(),
    w: () => replay.parts.worst.next(),
  }[key.length > 1 ? key : key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}
