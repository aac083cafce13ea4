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

/** The page's keys. A control that was used with the mouse has the focus, but leaves them alone. */
export function listenToKeys(replay) {
  let usesMouse = false;
  const during = { capture: true, signal: replay.signal };
  addEventListener("pointerdown", () => (usesMouse = true), during);
  addEventListener("keydown", ({ key }) => key === "Tab" && (usesMouse = false), during);
  addEventListener("keydown", (event) => isTaken(event, usesMouse) || pressKey(replay, event), {
    signal: replay.signal,
  });
}

/** Whether the focused control has a use of its own for the key. A list keeps Up and Down. */
function isTaken({ target, key }, usesMouse) {
  if (target.matches("input[type=text], input[type=number], textarea")) return true;
  if (key.length > 1 && target.matches("pre, .scrolls, .turn input:not([type=checkbox])")) return true;
  if (usesMouse || key.startsWith("Arrow")) return false;
  return target.matches(key === " " ? "select, button, summary, input[type=checkbox]" : "select");
}

function pressKey(replay, event) {
  const { key, ctrlKey, metaKey, altKey, defaultPrevented } = event;
  if (ctrlKey || metaKey || altKey || defaultPrevented) return;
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
