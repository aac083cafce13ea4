// A person's seat: whose turn it is, and the sending of a move.
import { card, el, fill, problem } from "./dom.js";
import { turnForm } from "./turn.js";

/** The pixels of the form that are brought into the window: its first moves, under the picture. */
const GLIMPSE = 240;

export class Seat {
  constructor(replay) {
    this.replay = replay;
    this.node = el("div.turn-slot", { oninput: () => this.keepDraft() });
    this.speech = el("input", { type: "text", autocomplete: "off", maxlength: 1000 });
    this.trouble = el("div");
    const first = { capture: true, signal: replay.signal };
    addEventListener("click", (event) => this.noteClick(event), first);
    addEventListener("keydown", (event) => this.noteKey(event), first);
  }

  /** The turn that the person may play now, if any. */
  get turn() {
    return this.replay.story.turn ?? null;
  }

  get typed() {
    return this.node.querySelector(".typed input");
  }

  /** Play a move, named as a model would name it, with the speech that has been typed. */
  async play(move, wasTyped = false) {
    const { turn, replay } = this;
    if (!turn || turn.number === this.sent) return;
    Object.assign(this, { sent: turn.number, hasJustMoved: true, types: wasTyped });
    this.playsByPicture = !wasTyped && this.hasClickedPicture;
    replay.seek(replay.last);
    try {
      await replay.source.move({ turn: turn.number, move, say: this.speech.value });
    } catch (error) {
      this.sent = null;
      fill(this.trouble, problem(error)).scrollIntoView({ block: "nearest" });
    }
  }

  /** The next turn may come between the clicks of a double click, and must not take the second. */
  noteClick(event) {
    if (event.detail > 1 && this.hasJustMoved) return swallow(event);
    this.hasJustMoved = false;
    this.hasClickedPicture = event.target.closest(".picture") != null;
  }

  /** Nor may a key that is held down play turn after turn. */
  noteKey(event) {
    if (!event.repeat) this.hasJustMoved = false;
    else if (this.hasJustMoved) swallow(event);
  }

  /** What has been typed but not sent outlives a reload. */
  keepDraft() {
    const draft = { turn: this.turn?.number, say: this.speech.value, move: this.typed?.value };
    sessionStorage.setItem(this.replay.story.id, JSON.stringify(draft));
  }

  restoreDraft() {
    const kept = JSON.parse(sessionStorage.getItem(this.replay.story.id));
    const draft = kept?.turn === this.turn.number ? kept : {};
    this.speech.value = draft.say ?? "";
    if (draft.move && this.typed) this.typed.value = draft.move;
  }

  /** Bring the form into the window. */
  reveal() {
    this.node.scrollIntoView({ block: "nearest" });
  }

  onStory(story) {
    const isSeated = this.replay.isLive && story.seat != null;
    const key = isSeated && (story.turn?.number ?? `${story.paused}`);
    if (key === this.key) return;
    this.key = key;
    if (!isSeated) fill(this.node);
    else if (story.turn) this.drawTurn();
    else this.drawWait(story);
  }

  drawWait({ paused, seat }) {
    const { node } = this;
    const title = paused ? "Paused" : "Waiting for the others…";
    if (!node.querySelector(".turn"))
      return fill(node, card(title, el("p.quiet", `You are player_${seat}.`)));
    // Until the next turn the form stays, greyed, so that the page does not jump.
    node.firstChild.inert = true;
    fill(node.querySelector("h2"), title);
  }

  drawTurn() {
    const { node } = this;
    const idle = [document.body, document.getElementById("main")];
    const takesFocus =
      node.contains(document.activeElement) || idle.includes(document.activeElement);
    fill(this.trouble);
    fill(node, turnForm(this.turn, this));
    this.restoreDraft();
    const start = (this.types && this.typed) || node.querySelector("h2");
    if (takesFocus) start.focus({ preventScroll: true });
    this.isUnseen = !this.playsByPicture;
    this.revealIfUnseen();
  }

  onPosition(position, step) {
    this.drawnStep = step;
    this.revealIfUnseen();
  }

  /** The picture sets the page's height, so this waits for that of the latest move. */
  revealIfUnseen() {
    if (!this.isUnseen || this.drawnStep !== this.replay.last) return;
    this.isUnseen = false;
    requestAnimationFrame(() => {
      const { top, bottom } = this.node.getBoundingClientRect();
      const { picture, status, transport } = this.replay.parts;
      // The foot of a picture beside the form comes in too, as far as the form's head stays in.
      const foot = picture.node.getBoundingClientRect().bottom + transport.node.offsetHeight;
      const forPicture = Math.min(foot - innerHeight, top - status.node.offsetHeight);
      const below = Math.max(Math.min(top + GLIMPSE, bottom) - innerHeight, forPicture);
      if (below > 0) scrollBy(0, below);
      else if (top < 0) this.reveal();
    });
  }
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}
