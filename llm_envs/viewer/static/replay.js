// One game, live or stored: which move and view are shown. `source` is the server or a saved file.
//
// The page is made of parts. Each has a `node`, and is told of changes by whichever of these it has:
//   onStory(story, isWhole)           the game was loaded in a view, or a live game has news
//   onStep(step)                      another move is shown
//   onPosition(position, step, story) that move's picture, text and details have arrived
import { About } from "./about.js";
import { el, fill, remember, sleep, waiting } from "./dom.js";
import { Endings } from "./endings.js";
import { Header } from "./header.js";
import { listenToKeys } from "./keys.js";
import { EventLog } from "./log.js";
import { MoveCard } from "./moves.js";
import { Picture } from "./picture.js";
import { Review } from "./review.js";
import { Seat } from "./seat.js";
import { Status } from "./status.js";
import { Toolbar } from "./toolbar.js";
import { Transport } from "./transport.js";
import { WorstMoves } from "./worst.js";

const RECONNECT_MS = 1000;

export async function replayPage(page, source, params, signal) {
  fill(page, waiting("Loading the game…"));
  const story = await source.story({ view: params.view });
  if (!signal.aborted) new Replay(page, source, story, params, signal);
}

class Replay {
  playing = false;
  pace = 0.8;

  constructor(page, source, story, params, signal) {
    Object.assign(this, { source, story, signal });
    this.heat = params.heat ? params.heat === "on" : story.seat == null;
    this.step = Math.floor(Number(params.move ?? (this.isLive ? Infinity : 0))) || 0;
    this.build(page);
    listenToKeys(this);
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
    return this.isLive ? !this.story.paused || this.story.advancing : this.playing;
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
      endings: new Endings(),
      picture: new Picture(this),
      transport: new Transport(this),
      review: new Review(this),
      worst: new WorstMoves(this),
      about: new About(this),
      log: new EventLog(this),
      move: new MoveCard(),
    };
    const nodes = (...names) => names.map((name) => this.parts[name].node);
    const stage = el(
      "section.card.stage",
      { "aria-label": "The game" },
      nodes("toolbar"),
      el("div.scenes", nodes("endings", "picture")),
      nodes("transport"),
    );
    fill(
      page,
      nodes("header", "status"),
      el(
        "div.replay",
        el("div.column", stage, this.parts.review.suspicion.node, nodes("worst", "about")),
        el("div.column", nodes("seat", "review", "log", "move")),
      ),
    );
  }

  tell(change, ...details) {
    for (const part of Object.values(this.parts)) part[change]?.(...details);
  }

  fail(error) {
    if (error.name !== "AbortError") this.parts.status.complain(error);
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
    this.pace = story.pace ?? this.pace;
    this.listening?.abort();
    this.tell("onStory", story, true);
    this.go(this.step);
    if (this.isLive && !this.signal.aborted) this.listen();
  }

  /** Follow a live game to its end, through any failure. */
  async listen() {
    const { signal } = (this.listening = new AbortController());
    while (!signal.aborted) {
      try {
        // First by itself, since a socket that is refused does not say why.
        await this.catchUp(signal);
        if (signal.aborted) return;
        for await (const _ of this.source.changes(signal)) await this.catchUp(signal);
      } catch (error) {
        this.fail(error);
      }
      await sleep(RECONNECT_MS);
    }
  }

  async catchUp(signal) {
    const { view, frames } = this.story;
    const news = await this.source.story({ view, since: frames.length }, signal);
    if (signal.aborted) return;
    if (news.since == null) return this.adopt(news); // It is over, and was sent whole.
    const follows = this.step >= this.last;
    this.story = { ...news, frames: [...frames, ...news.frames] };
    this.pace = news.pace;
    if (!this.isLive) this.listening.abort();
    this.tell("onStory", this.story, false);
    if (news.frames.length || this.lacksPosition) this.go(follows ? this.last : this.step);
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
    for (let asked; asked !== this.wanted;) {
      asked = this.wanted;
      const { story } = this;
      this.lacksPosition = false;
      try {
        const position = await this.source.position(asked);
        if (asked.view === this.story.view) this.tell("onPosition", position, asked.step, story);
      } catch (error) {
        this.lacksPosition = true;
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
      return this.control({ paused: this.isMoving });
    }
    const mine = (this.playing = !this.playing && {});
    if (mine && this.step === this.last) this.step = -1;
    while (mine && mine === this.playing && this.step < this.last && !this.signal.aborted) {
      await Promise.all([this.go(this.step + 1), sleep(Math.max(30, 1000 * this.pace))]);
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
