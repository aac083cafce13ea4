// One game, live or stored. `source` is the server or a saved file.
import {
  badge,
  card,
  el,
  field,
  fill,
  gameTitle,
  heading,
  icon,
  number,
  options,
  problem,
  query,
  remember,
  route,
  select,
  waiting,
} from "./dom.js";
import {
  ending,
  logEntry,
  moveDetails,
  seatName,
  seatsTable,
  worstList,
  worstMoves,
} from "./moves.js";
import { copyButton, saveMenu } from "./sharing.js";
import { turnForm } from "./turn.js";

const PACES = [
  [2, "Slow"],
  [0.8, "Normal"],
  [0.25, "Fast"],
  [0, "Fastest"],
];
const LOG_LENGTH = 300;
const FEW_MOVES_TO_STEP = 10;
const TALL = 1.3; // A picture of these proportions is scrolled, since it would be too small to read.
const KEYS = [
  ["← →", "a move back or on"],
  ["Home End", "the start or the end"],
  ["Space", "play or pause"],
  ["V", "the next view"],
  ["H", "the heat map"],
  ["W", "the next worst move"],
];

export async function replayPage(page, source, params, signal) {
  fill(page, waiting("Loading the game…"));
  const story = await source.story({ view: params.view });
  if (!signal.aborted) new Replay(page, source, story, params, signal);
}

class Replay {
  opened = new Set();
  playing = false;
  pace = 0.8;

  constructor(page, source, story, params, signal) {
    Object.assign(this, { source, story, signal });
    this.heat = params.heat ? params.heat === "on" : story.seat == null;
    this.step = Math.floor(Number(params.move ?? (this.isLive ? Infinity : 0))) || 0;
    this.build(page);
    addEventListener("keydown", (event) => this.press(event), { signal });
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

  build(page) {
    const button = (name, label, onclick) =>
      el("button.icon", { "aria-label": label, title: label, onclick }, icon(name));
    const { story } = this;
    const ui = (this.ui = {
      status: el("span"),
      actions: el("div.actions"),
      trouble: el("div"),
      notice: el("div", { role: "status" }),
      view: select([], "", (view) => this.load(view)),
      heat: el("input", {
        type: "checkbox",
        checked: this.heat,
        onchange: () => this.toggleHeat(),
      }),
      picture: el(
        "div.picture",
        waiting("Dealing. The first game after an install takes up to a minute to compile."),
      ),
      text: el("pre", { tabindex: 0, role: "group", "aria-label": "The position as text" }),
      play: button("play", "Play", () => this.toggle()),
      slider: el("input", {
        type: "range",
        min: 0,
        "aria-label": "Move",
        oninput: () => this.seek(ui.slider.valueAsNumber),
      }),
      counter: el("span.counter"),
      pace: select(PACES, this.pace, (pace) => this.setPace(Number(pace))),
      turn: el("div.turn-slot"),
      title: el("span"),
      details: el("div.move"),
      worst: el("div"),
      seats: el("div"),
      log: el("ol.log", {
        tabindex: 0,
        "aria-label": "Events so far",
        onclick: (event) => this.followLink(event),
      }),
      spoken: el("p.unseen", { role: "status" }),
    });
    ui.pace.ariaLabel = "Speed";
    ui.heatField = field("Heat map", ui.heat);
    ui.heatField.hidden = true;
    ui.textFold = el("details", el("summary", "The position as text"), ui.text);
    ui.moveCard = card(ui.title, ui.details);
    ui.worstCard = card("Worst moves", ui.worst);
    const eventsCard = card("Events", ui.log);
    eventsCard.classList.add("events");
    const transport = el(
      "div.transport",
      { role: "group", "aria-label": "Playback" },
      el(
        "div.buttons",
        button("first", "Go to the start", () => this.seek(0)),
        button("back", "Previous move", () => this.seek(this.step - 1)),
        ui.play,
        button("next", "Next move", () => this.forward()),
        button("last", "Go to the end", () => this.seek(this.last)),
      ),
      ui.slider,
      ui.counter,
      ui.pace,
    );
    const title = heading(gameTitle(story.game), null);
    title.querySelector("h1").append(" ", ui.status);
    title.firstChild.append(
      el(
        "ul.cast",
        { "aria-label": "Seats and options" },
        story.players.map((name, seat) =>
          el(
            "li",
            el("span.seat-number", { title: `player_${seat}` }, seat),
            " ",
            seat === story.seat ? "you" : name,
          ),
        ),
        story.options && el("li", story.options),
      ),
    );
    title.append(ui.actions);
    fill(
      page,
      title,
      ui.trouble,
      el(
        "div.replay",
        el(
          "div.column",
          el(
            "section.card.stage",
            { "aria-label": "The game" },
            el("div.toolbar", field("View", ui.view), ui.heatField),
            ui.picture,
            transport,
            ui.notice,
          ),
          ui.worstCard,
          el(
            "section.card.reference",
            el("h2", "About this game"),
            ui.seats,
            ui.textFold,
            el("details", el("summary", "Rules"), el("p.rules", story.rules)),
            el(
              "details.keys",
              el("summary", "Keyboard"),
              el(
                "dl",
                KEYS.map(([keys, use]) =>
                  el(
                    "div",
                    el(
                      "dt",
                      keys.split(" ").map((key) => el("kbd", key)),
                    ),
                    el("dd", use),
                  ),
                ),
              ),
            ),
          ),
        ),
        el("div.column", ui.turn, eventsCard, ui.moveCard),
      ),
      ui.spoken,
    );
    ui.worstCard.classList.add("late");
  }

  fail(error) {
    if (error.name !== "AbortError") fill(this.ui.trouble, problem(error));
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
    const label = (view) =>
      ({ all: "All-seeing", public: "Public" })[view] ?? seatName(story, view);
    fill(
      this.ui.view,
      options(
        story.views.map((view) => [view, label(view)]),
        story.view,
      ),
    );
    this.ui.view.disabled = story.views.length === 1;
    fill(this.ui.log);
    fill(this.ui.trouble);
    this.drawActions();
    this.drawStory();
    this.go(this.step);
    if (this.isLive && !this.signal.aborted) this.listen().catch((error) => this.fail(error));
  }

  async listen() {
    const { signal } = (this.listening = new AbortController());
    while (this.isLive) {
      const { view, frames, version, status } = this.story;
      const news = await this.source.story({ view, version, since: frames.length }, signal);
      if (signal.aborted) return;
      if (news.status === "finished") return this.load(view);
      const follows = this.step >= this.last;
      this.story = { ...news, frames: [...frames, ...news.frames] };
      if (news.status !== status) this.drawActions();
      this.drawStory();
      if (news.frames.length) this.go(follows ? this.last : this.step);
    }
  }

  control(change) {
    this.source.control(change).catch((error) => this.fail(error));
  }

  drawActions() {
    const { story, source, ui } = this;
    const end = () =>
      confirm("End this game? It cannot be resumed.") && this.control({ end: true });
    fill(
      ui.actions,
      copyButton(() => remember(this.place(this.step))),
      story.status === "finished" &&
        source.file &&
        saveMenu(story, source, (error) => this.fail(error)),
      story.status === "running" && el("button", { onclick: end }, "End the game"),
      !this.isLive &&
        source.control &&
        el("a.button.wide-only", { href: `#/new${query({ game: story.game })}` }, "New game"),
    );
  }

  drawStory() {
    const { story, ui } = this;
    const states = {
      running: story.paused ? ["Paused", "plain"] : ["Live", "accent"],
      ending: ["Ending", "warn"],
      stopped: ["Stopped", "warn"],
    };
    fill(ui.status, story.status in states && badge(...states[story.status]));
    if (this.isLive) ui.pace.value = this.pace = story.pace;
    const worst = worstMoves(story);
    if (JSON.stringify(worst) !== JSON.stringify(this.worst))
      fill(
        ui.worst,
        worstList(story, worst, (step) => this.seek(step)),
      );
    this.worst = worst;
    ui.worstCard.hidden = !worst.length;
    ui.moveCard.hidden = story.seat != null;
    this.drawTurn();
    this.drawControls();
  }

  drawTurn() {
    const { story, ui } = this;
    const isSeated = this.isLive && story.seat != null;
    const key = isSeated && (story.turn?.number ?? `${story.paused}`);
    if (key === this.turnKey) return;
    this.turnKey = key;
    const [focused, idle] = [
      document.activeElement,
      [document.body, document.getElementById("main")],
    ];
    const takesFocus = ui.turn.contains(focused) || idle.includes(focused);
    // Until the next turn the form stays, greyed, so that the page does not jump.
    if (isSeated && !story.turn && ui.turn.querySelector(".turn")) {
      ui.turn.firstChild.inert = true;
      return fill(ui.turn.querySelector("h2"), story.paused ? "Paused" : "Waiting for the others…");
    }
    const send = (move, wasTyped) => {
      this.types = wasTyped;
      this.seek(this.last);
      return this.source.move(move);
    };
    if (!story.turn)
      return fill(
        ui.turn,
        isSeated &&
          card(
            story.paused ? "Paused" : "Waiting for the others…",
            el("p.quiet", `You are player_${story.seat}.`),
          ),
      );
    fill(ui.turn, turnForm(story.turn, send));
    const start =
      (this.types && ui.turn.querySelector(".typed input")) || ui.turn.querySelector("h2");
    if (takesFocus) start.focus({ preventScroll: true });
  }

  drawControls() {
    const { ui, step, last, story } = this;
    ui.play.ariaLabel = ui.play.title = this.isMoving ? "Pause" : "Play";
    if (ui.play.dataset.shows !== ui.play.title)
      fill(ui.play, icon(this.isMoving ? "pause" : "play"));
    ui.play.dataset.shows = ui.play.title;
    Object.assign(ui.slider, {
      max: last,
      value: Math.min(step, last),
      ariaValueText: `Move ${step} of ${last}`,
    });
    ui.slider.parentNode.classList.toggle("at-hand", last > FEW_MOVES_TO_STEP);
    fill(ui.counter, `${number(Math.min(step, last))} / ${number(last)}`);
    const isOver = story.rewards != null && step >= last;
    const notice = isOver
      ? ending(story)
      : story.reason
        ? `The game was stopped. ${story.reason}`
        : "";
    if (notice !== ui.notice.textContent) fill(ui.notice, notice && el("p.notice", notice));
    fill(
      ui.seats,
      seatsTable(story, isOver),
      story.seed && el("p.quiet.aside", `${story.id} · seed ${story.seed}`),
    );
  }

  place(step) {
    return {
      move: step,
      view: this.story.view,
      heat: this.heat === (this.story.seat == null) ? null : this.heat ? "on" : "off",
    };
  }

  go(step) {
    this.step = Math.max(0, Math.min(step, this.last));
    this.drawControls();
    if (!this.story.frames.length) return;
    this.drawLog();
    // Browsers limit how often the address may change. A live game's follows its last move.
    clearTimeout(this.remembering);
    const place = {
      ...this.place(this.step),
      ...(this.isLive && this.step === this.last && { move: null }),
    };
    this.remembering = setTimeout(() => this.signal.aborted || remember(place), 150);
    return this.drawPosition();
  }

  drawLog() {
    const { log } = this.ui;
    const first = Math.max(0, this.step - LOG_LENGTH);
    const kept = new Map([...log.children].map((entry) => [Number(entry.dataset.step), entry]));
    const entries = Array.from({ length: this.step - first + 1 }, (_, index) => first + index).map(
      (step) =>
        kept.get(step) ?? logEntry(this.story, step, `#${route().path}${query(this.place(step))}`),
    );
    for (const entry of entries) entry.ariaCurrent = entry === entries.at(-1) ? "step" : null;
    fill(log, entries).scrollTop = entries.at(-1).offsetTop;
    if (!this.playing) fill(this.ui.spoken, entries.at(-1).lastChild.textContent);
  }

  followLink(event) {
    const entry = event.target.closest("li");
    if (!entry || event.ctrlKey || event.metaKey || `${getSelection()}`) return;
    event.preventDefault();
    this.seek(Number(entry.dataset.step));
  }

  /** One request at a time, so that scrubbing skips the positions that it has already passed. */
  async drawPosition() {
    this.wanted = { step: this.step, view: this.story.view, heat: this.heat };
    if (this.drawing) return;
    this.drawing = true;
    for (let asked; asked !== this.wanted;) {
      asked = this.wanted;
      const { story } = this;
      try {
        const position = await this.source.position(asked);
        if (asked.view === this.story.view) this.show(story, asked.step, position);
      } catch (error) {
        if (asked === this.wanted) this.fail(error);
      }
    }
    this.drawing = false;
  }

  show(story, step, position) {
    const { ui } = this;
    const image =
      position.picture &&
      new DOMParser().parseFromString(position.picture, "image/svg+xml").documentElement;
    fill(ui.text, position.text);
    image?.classList.toggle(
      "tall",
      image.viewBox.baseVal.height > TALL * image.viewBox.baseVal.width,
    );
    fill(
      ui.picture,
      image ??
        el("pre", { tabindex: 0, role: "group", "aria-label": "The position" }, position.text),
    );
    ui.picture.dataset.step = step;
    ui.picture.dataset.view = story.view;
    ui.textFold.hidden = !image;
    ui.heatField.hidden = !position.has_heat;
    fill(ui.title, step ? `Move ${number(step)}` : "The start");
    const hadFocus = ui.details.contains(document.activeElement);
    fill(ui.details, moveDetails(story, step, position.decision, this.opened));
    if (hadFocus) ui.details.querySelector("summary")?.focus({ preventScroll: true });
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
    this.drawControls();
  }

  setPace(pace) {
    this.pace = pace;
    if (this.isLive) this.control({ pace });
  }

  toggleHeat() {
    this.ui.heat.checked = this.heat = !this.heat;
    this.go(this.step);
  }

  nextWorst() {
    const steps = this.worst.map(({ step }) => step);
    const index = this.step === this.lastWorst ? steps.indexOf(this.step) + 1 : 0;
    if (steps.length) this.seek((this.lastWorst = steps[index % steps.length]));
  }

  press(event) {
    const { target, key } = event;
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      target.matches("input[type=text], select")
    )
      return;
    if (key === " " && target.matches("button, summary, input[type=checkbox]")) return;
    if (key.length > 1 && target.matches("pre, .scrolls")) return; // These scroll by the same keys.
    const { views, view } = this.story;
    const action = {
      ArrowLeft: () => this.seek(this.step - 1),
      ArrowRight: () => this.forward(),
      Home: () => this.seek(0),
      End: () => this.seek(this.last),
      " ": () => this.toggle(),
      v: () => this.load(views[(views.indexOf(view) + 1) % views.length]),
      h: () => this.toggleHeat(),
      w: () => this.nextWorst(),
    }[key.length > 1 ? key : key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
