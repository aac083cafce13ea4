// One line that stays in sight: what is happening in the game, or how it ended.
import { count, el, fill, number, problem } from "./dom.js";
import { ending } from "./outcome.js";

const NOTICED_WAIT = 3; // Seconds
const LONG_WAIT = 10;

/** A seated person is not told whose call it is. */
function failingCall({ player = "A model", problem, detail, failures }, isMoving) {
  const next = isMoving
    ? `Retry ${number(failures)} is under way.`
    : "It is retried when you go on.";
  return `${player} ${problem}${detail ? ` (“${detail}”)` : ""}. ${next}`;
}

function awaitedCalls(calls) {
  const players = new Intl.ListFormat("en-GB").format(new Set(calls.map((call) => call.player)));
  const again = calls.some((call) => call.attempt > 0) ? ", after a reply that was unusable" : "";
  return `Waiting for ${players}${again}.`;
}

/** A live game's state: its words, their tone, and for how many seconds it has been waiting. */
function liveState(story, isMoving) {
  const { calls, turn, status } = story;
  if (status === "ending") return { text: "Ending the game…" };
  if (!story.frames.length) return { text: "Dealing…" };
  if (turn) return { text: "Your move.", tone: "notice" };
  const sent = calls.filter((call) => call.seconds != null);
  const waited = sent.length ? Math.max(...sent.map((call) => call.seconds)) : null;
  const failing = calls.find((call) => call.failures > 0);
  if (failing) return { text: failingCall(failing, isMoving), tone: "warning", waited };
  if (!isMoving) {
    const last = sent.length ? ` ${count(sent.length, "call")} had been sent already.` : "";
    return { text: `Paused. No further call is made.${last}`, waited };
  }
  if (sent.length) return { text: awaitedCalls(sent), waited };
  const text = story.seat == null ? "In play." : "The others are moving.";
  return { text, waited: story.seconds_waited };
}

export class Status {
  constructor(replay) {
    this.replay = replay;
    this.words = el("p", { role: "status" });
    this.clock = el("span.clock"); // Apart from the words, or it would be read out every second.
    const onclick = () => replay.parts.seat.reveal();
    this.toTurn = el("button.to-turn", { onclick }, "Show moves");
    this.line = el("div.line", this.words, this.clock, this.toTurn);
    this.trouble = el("div");
    this.node = el("div.status", this.line, this.trouble);
    const ticking = setInterval(() => this.draw(), 500);
    replay.signal.addEventListener("abort", () => clearInterval(ticking));
  }

  complain(error) {
    if (error.message !== this.trouble.textContent) fill(this.trouble, problem(error));
  }

  onStory() {
    this.toldAt = performance.now();
    fill(this.trouble);
    this.draw();
  }

  onStep() {
    this.draw();
  }

  get state() {
    const { story, isLive, isMoving, isOver, last } = this.replay;
    if (isLive) return liveState(story, isMoving);
    if (story.status === "stopped")
      return { text: `The game was stopped. ${story.reason}`, tone: "warning" };
    if (isOver) return { text: ending(story), tone: "notice" };
    return { text: `A replay. The game ends at move ${number(last)}.` };
  }

  draw() {
    let { text, tone, waited } = this.state;
    const seconds = waited == null ? 0 : waited + (performance.now() - this.toldAt) / 1000;
    if (seconds >= LONG_WAIT && !tone) [text, tone] = [`${text} No answer yet.`, "warning"];
    if (text !== this.words.textContent) fill(this.words, text);
    this.line.className = `line ${tone ?? ""}`;
    fill(this.clock, seconds >= NOTICED_WAIT && `${Math.floor(seconds)} s`);
    this.toTurn.hidden = !this.replay.story.turn;
  }
}
