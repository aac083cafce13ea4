// The form in which a person moves.
import { composerForm } from "./composer.js";
import { el, field, number } from "./dom.js";
import { draftOf } from "./draft.js";

const FEW_MOVES = 12;
const MOST_UNFOLDED = 32;
const MOST_BESIDE_A_FORM = 6;

export function moveButton(move, { turn, seat }, isPrimary = false) {
  const note = Object.hasOwn(turn.notes, move) && [" ", el("span.note", turn.notes[move])];
  const onclick = () => seat.play(move);
  return el(isPrimary ? "button.primary" : "button", { type: "button", onclick }, move, note);
}

/** Every legal move: the buttons, and for many of one verb, a fold that says how many they are. */
function moveList(draft) {
  const { moves } = draft.turn;
  const verbs = Map.groupBy(moves, (move) => (move.includes(" ") ? move.split(" ")[0] : ""));
  const isPlace = (move) => draft.targets.some(({ name }) => name === move);
  const hasForm = (verb) => draft.compositions.some(({ parts }) => parts[0].words === verb);
  const isFolded = ([verb, all]) =>
    all.length > (hasForm(verb) ? MOST_BESIDE_A_FORM : MOST_UNFOLDED) || all.every(isPlace);
  const { true: folds = [], false: rest = [] } = Object.groupBy(verbs, isFolded);
  const buttons = (label, some) =>
    some.length > 0 &&
    el(
      "div.moves",
      { role: "group", "aria-label": label },
      some.map((move) => moveButton(move, draft)),
    );
  const hasOtherWay = draft.targets.length + draft.compositions.length > 0;
  return [
    buttons(
      "Legal moves",
      rest.flatMap(([, all]) => all),
    ),
    folds.map(([verb, all]) => {
      const label = `${verb ? `Every “${verb}” move` : "Every move"} (${number(all.length)})`;
      return el("details", { open: !hasOtherWay }, el("summary", label), buttons(label, all));
    }),
  ];
}

/** `seat` sends the move, and owns the speech field and the place for a refusal. */
export function turnForm(turn, seat) {
  const draft = draftOf(seat);
  const typed = el("input", {
    type: "text",
    autocomplete: "off",
    autocapitalize: "off",
    required: true,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    seat.play(typed.value, true);
  };
  const [buttons, folds] = moveList(draft);
  const mayType = !turn.lists_every_move || turn.moves.length > FEW_MOVES;
  return el(
    "section.card.turn",
    { "aria-labelledby": "turn" },
    el("h2", { id: "turn", tabindex: -1 }, "Your move"),
    turn.question && el("p.question", turn.question),
    turn.may_speak && field("Say with your move (optional)", seat.speech),
    buttons,
    draft.compositions.map((composition) => composerForm(composition, draft)),
    folds,
    mayType &&
      el(
        "form.typed",
        { onsubmit },
        field(turn.moves.length ? "Or type a move" : "Your answer", typed),
        el("button.primary", "Send"),
      ),
    seat.trouble,
  );
}
