// The top of a game's page: who plays, and what can be done with the game.
import { badge, el, fill, gameTitle, heading, query, remember } from "./dom.js";
import { copyButton, saveMenu } from "./sharing.js";

function castList(story) {
  const seats = story.players.map((name, seat) =>
    el(
      "li",
      el("span.seat-number", { title: `player_${seat}` }, seat),
      " ",
      seat === story.seat ? "you" : name,
    ),
  );
  const options = story.options && el("li", story.options);
  return el("ul.cast", { "aria-label": "Seats and options" }, seats, options);
}

export class Header {
  constructor(replay) {
    this.replay = replay;
    [this.badge, this.actions] = [el("span"), el("div.actions")];
    this.node = heading(gameTitle(replay.story.game), null);
    this.node.querySelector("h1").append(" ", this.badge);
    this.node.firstChild.append(castList(replay.story));
    this.node.append(this.actions);
  }

  onStory(story, isWhole) {
    const states = {
      running: story.paused && !story.advancing ? ["Paused", "plain"] : ["Live", "accent"],
      ending: ["Ending", "warn"],
      stopped: ["Stopped", "warn"],
    };
    fill(this.badge, story.status in states && badge(...states[story.status]));
    if (isWhole || story.status !== this.status) this.drawActions(story);
    this.status = story.status;
  }

  drawActions(story) {
    const { replay } = this;
    const end = () =>
      confirm("End this game? It cannot be resumed.") && replay.control({ end: true });
    function link() {
      remember(replay.place(replay.step));
      return location.href;
    }
    fill(
      this.actions,
      copyButton("Copy link", link),
      !replay.isLive &&
        replay.source.file &&
        saveMenu(story, replay.source, (error) => replay.fail(error)),
      story.status === "running" && el("button", { onclick: end }, "End the game"),
      !replay.isLive &&
        replay.source.control &&
        el("a.button.wide-only", { href: `#/new${query({ game: story.game })}` }, "New game"),
    );
  }
}
