// One game, live or stored: which move and view are shown. `source` is the server or a saved file.
//
// The page is made of parts. Each has a `node`, and is told of changes by whichever of these it has:
//   onStory(story, isWhole)           the game was loaded in a view, or a live game has news
//   onStep(step)                      another move is shown
//   onPosition(position, step, story) that move's picture, text and details have arrived
import { About } from "./about.js";
import { el, fill, problem, remember, waiting } from "./dom.js";
import { Header } from "./header.js";
import { pressKey } from "./keys.js";
import { EventLog } from "./log.js";
import { MoveCard } from "./moves.js";
import { Picture } from "./picture.js";
import { Seat } from "./seat.js";
import { Status } from "./status.js";
import { Toolbar } from "./toolbar.js";
import { Transport } from "./transport.js";
import { WorstMoves } from "./worst.js";

export async function replayPage(page, source, params, signal) {
  fill(page, waiting("Loading the game…"));
  const story = await source.story({ view: params.view });
  if (!signal.aborted) new Replay(page, source, story, params, signal);
}

class Replay {
  playing = false;
  pace = 0.8;
  trouble = el("div");

  constructor(page, source, story, params, signal) {
    Object.assign(this, { source, story, signal });
    this.heat = params.heat ? params.heat === "on" : story.seat == null;
    this.step = Math.floor(Number(params.move ?? (this.isLive ? Infinity : 0))) || 0;
    this.build(page);
    addEventListener("keydown", (event) => pressKey(this, event), { signal });
    signal.addEventListener("abort", () => this.listening?.abort());
    this.adopt(story);
  }

  get isLive() {
    return ["running", "ending"].includes(this.story.status);
  }
  get last() {
    return Math.max(0, this.story.frames.length - 1);
  }
  get isMoving() {
    return this.isLive ? !this.story.paused : this.playing;
  }
  get isOver() {
    return this.story.rewards != null && this.step >= this.last;
  }

  build(page) {
    this.parts = {
      header: new Header(this),
      status: new Status(this),
      toolbar: new Toolbar(this),
      seat: new Seat(this),
      picture: new Picture(this),
      transport: new Transport(this),
      worst: new WorstMoves(this),
      about: new About(this),
      log: new EventLog(this),
      move: new MoveCard(),
    };
    const nodes = (...names) => names.map((name) => this.parts[name].node);
    const stage = el(
      "section.card.stage",
      { "aria-label": "The game" },
      nodes("toolbar", "picture", "transport", "status"),
    );
    fill(
      page,
      nodes("header"),
      this.trouble,
      el(
        "div.replay",
        el("div.column", stage, nodes("worst", "about")),
        el("div.column", nodes("seat", "log", "move")),
      ),
    );
  }

  tell(change, ...details) {
    for (const part of Object.values(this.parts)) part[change]?.(...details);
  }

  fail(error) {
    if (error.name !== "AbortError") fill(this.trouble, problem(error));
  }

  async load(view) {
    const mine = (this.loading = this.source.story({ view }));
    try {
      const story = await mine;
      if (mine === this.loading) this.adopt(story);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Take a whole story, as opposed to a live game's news. */
  adopt(story) {
    const wasSeated = this.story.seat != null && story.seat == null;
    // The moves that the seat never saw have numbers now.
    if (wasSeated || (this.isLive && this.step >= this.last)) this.step = Infinity;
    this.story = story;
    this.listening?.abort();
    fill(this.trouble);
    this.tell("onStory", story, true);
    this.go(this.step);
    if (this.isLive && !this.signal.aborted) this.listen().catch((error) => this.fail(error));
  }

  async listen() {
    const { signal } = (this.listening = new AbortController());
    while (this.isLive) {
      const { view, frames, version } = this.story;
      const news = await this.source.story({ view, version, since: frames.length }, signal);
      if (signal.aborted) return;
      if (news.status === "finished") return this.load(view);
      const follows = this.step >= this.last;
      this.story = { ...news, frames: [...frames, ...news.frames] };
      this.pace = news.pace;
      this.tell("onStory", this.story, false);
      if (news.frames.length) this.go(follows ? this.last : this.step);
    }
  }

  control(change) {
    this.source.control(change).catch((error) => this.fail(error));
  }

  /** What the address says of a move in the present view. */
  place(step) {
    return {
      move: step,
      view: this.story.view,
      heat: this.heat === (this.story.seat == null) ? null : this.heat ? "on" : "off",
    };
  }

  go(step) {
    this.step = Math.max(0, Math.min(step, this.last));
    this.tell("onStep", this.step);
    if (!this.story.frames.length) return;
    // Browsers limit how often the address may change. A live game's follows its last move.
    clearTimeout(this.remembering);
    const place = {
      ...this.place(this.step),
      ...(this.isLive && this.step === this.last && { move: null }),
    };
    this.remembering = setTimeout(() => this.signal.aborted || remember(place), 150);
    return this.loadPosition();
  }

  /** One request at a time, so that scrubbing skips the positions that it has already passed. */
  async loadPosition() {
    this.wanted = { step: this.step, view: this.story.view, heat: this.heat };
    if (this.drawing) return;
    this.drawing = true;
    for (let asked; asked !== this.wanted; ) {
      asked = this.wanted;
      const { story } = this;
      try {
        const position = await this.source.position(asked);
        if (asked.view === this.story.view) this.tell("onPosition", position, asked.step, story);
      } catch (error) {
        if (asked === this.wanted) this.fail(error);
      }
    }
    this.drawing = false;
  }

  seek(step) {
    this.playing = false;
    this.go(step);
  }

  forward() {
    if (this.isLive && this.story.paused && this.step === this.last)
      this.control({ advance: true });
    else this.seek(this.step + 1);
  }

  async toggle() {
    if (this.isLive) {
      if (this.story.paused) this.go(this.last);
      return this.control({ paused: !this.story.paused });
    }
    const mine = (this.playing = !this.playing && {});
    if (mine && this.step === this.last) this.step = -1;
    while (mine && mine === this.playing && this.step < this.last && !this.signal.aborted) {
      await Promise.all([
        this.go(this.step + 1),
        new Promise((shown) => setTimeout(shown, Math.max(30, 1000 * this.pace))),
      ]);
    }
    if (mine === this.playing) this.playing = false;
    this.tell("onStep", this.step);
  }

  setPace(pace) {
    this.pace = pace;
    if (this.isLive) this.control({ pace });
  }

  toggleHeat() {
    this.heat = !this.heat;
    this.go(this.step);
  }
}
