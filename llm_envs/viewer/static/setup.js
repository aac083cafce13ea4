// Setting up a game.
import {
  capital,
  card,
  dollars,
  el,
  field,
  fill,
  gameTitle,
  heading,
  options,
  problem,
  remember,
  select,
  waiting,
} from "./dom.js";
import { gameLink } from "./games.js";
import { post, watch } from "./server.js";

const HUMAN = "human";

function optionControl(option) {
  if (option.kind === "choice") return el("select", options(option.choices));
  if (option.kind === "boolean") return el("input", { type: "checkbox" });
  if (option.kind === "numbers") return el("input", { type: "text" });
  return el("input", {
    type: "number",
    min: option.min,
    max: option.max,
    step: option.kind === "integer" ? 1 : "any",
  });
}

/** What models may spend, or how to seat one. */
function moneyNote({ players, budget, left, is_pending }) {
  if (!players.some((player) => player.is_model))
    return [
      "To seat a model, name it when you start the viewer: ",
      el("code", "llm-envs view -p ollama:llama3"),
    ];
  if (budget == null)
    return [
      "Calls to models may cost money, and no limit is set. To set one: ",
      el("code", "llm-envs view --budget 5"),
    ];
  const pending = is_pending ? " The game that you are playing counts once it is over." : "";
  return `${dollars(left)} is left of the budget of ${dollars(budget)}.${pending}`;
}

export async function setupPage(page, params, signal) {
  const money = el("p.quiet.aside");
  let offer;
  await watch("offer", signal, (latest) => fill(money, moneyNote((offer = latest))));
  const models = offer.players.filter((player) => player.is_model).map((player) => player.name);
  const [optionFields, seatFields, trouble] = [el("div.fields"), el("div.seats"), el("div")];
  const seed = el("input", {
    type: "text",
    inputmode: "numeric",
    pattern: "[0-9]{1,20}",
    placeholder: "random",
  });
  const paused = el("input", { type: "checkbox" });
  const start = el("button.primary", { type: "submit" }, "Start the game");
  let game, changed, controls, layout, seats, checking;

  function chooseGame(chosen) {
    [game, changed, seats, layout] = [chosen, {}, [], null];
    remember({ game: game.name });
    controls = new Map(game.options.map((option) => [option, optionControl(option)]));
    fill(
      optionFields,
      [...controls].map(([option, control]) => {
        control.addEventListener("change", () => {
          changed[option.name] = option.kind === "boolean" ? control.checked : control.value;
          if (changed[option.name] === "") delete changed[option.name];
          check();
        });
        return field(
          capital(option.name),
          control,
          option.help.replace(/^true or false[.:] ?/, ""),
        );
      }),
    );
    if (!controls.size) fill(optionFields, el("p.quiet", "This game has none."));
    fill(seatFields, waiting("Loading the game…"));
    check();
  }

  /** The server says what the options come to, since one may set others. */
  function check() {
    const mine = post("table", { game: game.name, options: changed }).then(
      (table) => {
        if (mine !== checking) return false;
        fill(trouble);
        for (const [{ name, kind }, control] of controls) {
          const isBeingTyped =
            control === document.activeElement && control.value !== control.dataset.set;
          if (name in changed || (isBeingTyped && layout)) continue;
          control[kind === "boolean" ? "checked" : "value"] = table.options[name] ?? "";
          control.dataset.set = control.value;
        }
        const isSame =
          layout?.seats === table.seats && `${layout.baselines}` === `${table.baselines}`;
        layout = table;
        if (!isSame) drawSeats();
        return true;
      },
      (error) => void (mine === checking && fill(trouble, problem(error))),
    );
    checking = mine;
  }

  function drawSeats() {
    const named = offer.players.map((player) => player.name);
    const known = [HUMAN, ...named, ...layout.baselines];
    seats = Array.from({ length: layout.seats }, (_, seat) =>
      known.includes(seats[seat]?.player)
        ? seats[seat]
        : { player: seat ? layout.opponent : HUMAN },
    );
    fill(
      seatFields,
      seats.map((seat, index) => {
        const character = select(
          [["", "None"], ...Object.keys(offer.personalities).map((name) => [name, capital(name)])],
          seat.personality,
          (name) => update({ personality: name }),
        );
        const characterField = field("Personality", character, " ");
        character.ariaLabel = `Personality of player_${index}`;
        function update(changes) {
          Object.assign(seat, changes);
          characterField.hidden = !models.includes(seat.player);
          seat.personality = characterField.hidden ? null : character.value || null;
          fill(characterField.lastChild, offer.personalities[seat.personality]);
        }
        const player = el(
          "select",
          { onchange: () => update({ player: player.value }) },
          options([[HUMAN, "You"]], seat.player),
          named.length > 0 &&
            el("optgroup", { label: "Named at the start" }, options(named, seat.player)),
          el(
            "optgroup",
            { label: "Baselines" },
            options(
              layout.baselines.filter((name) => !named.includes(name)),
              seat.player,
            ),
          ),
        );
        update({});
        return el("div.seat", field(`player_${index}`, player), characterField);
      }),
    );
  }

  async function submit(event) {
    event.preventDefault();
    if (start.ariaDisabled) return;
    start.ariaDisabled = "true";
    try {
      if (!(await checking)) return;
      const request = {
        game: game.name,
        options: changed,
        seats,
        seed: seed.value || null,
        paused: paused.checked,
      };
      const { id } = await post("games", request);
      if (!signal.aborted) location.hash = gameLink(id);
    } catch (error) {
      fill(trouble, problem(error));
    } finally {
      start.ariaDisabled = null;
    }
  }

  const first =
    offer.games.find(({ name }) => name === params.game) ??
    offer.games.find(({ featured }) => featured) ??
    offer.games[0];
  const choices = offer.games.map((each) =>
    el(
      "label.choice",
      el("input", {
        type: "radio",
        name: "game",
        checked: each === first,
        onchange: () => chooseGame(each),
      }),
      el("span", el("b", gameTitle(each.name)), el("small", each.about)),
    ),
  );
  fill(
    page,
    heading("New game", "Watch it move by move, or take a seat."),
    el(
      "form.page",
      { onsubmit: submit },
      el("div.choices", { role: "radiogroup", "aria-label": "Game" }, choices),
      el("div.halves", card("Options", optionFields), card("Seats", seatFields, money)),
      el("div.card.launch", trouble, field("Seed", seed), field("Start paused", paused), start),
    ),
  );
  chooseGame(first);
}
