// The form in which a person moves.
import { el, field } from "./dom.js";

const FEW_MOVES = 12;
const CELL = /^([A-Z])(\d+)$/;

/** What a model is asked, less what the heading and the buttons say. */
function question(turn) {
  const asked = turn.question.replace(/^Your move[.:] (.)/, (_, first) => first.toUpperCase());
  return turn.lists_every_move ? asked.replace(/ ?(Legal moves|Choose one of): .*/s, "") : asked;
}

/** `seat` sends the move, and owns the speech field and the place for a refusal. */
export function turnForm(turn, seat) {
  const typed = el("input", {
    type: "text",
    autocomplete: "off",
    autocapitalize: "off",
    required: true,
  });

  // Moves that are named like cells keep their places on the board.
  const isBoard = turn.moves.length > 0 && turn.moves.every((move) => CELL.test(move));
  const buttons = turn.moves.map((move) => {
    const [, row, column] = CELL.exec(move) ?? [];
    const style = isBoard ? { "grid-area": `${row.charCodeAt(0) - 64} / ${column}` } : {};
    return el("button", { type: "button", style, onclick: () => seat.play(move) }, move);
  });
  const onsubmit = (event) => {
    event.preventDefault();
    seat.play(typed.value, true);
  };
  const mayType = !turn.lists_every_move || turn.moves.length > FEW_MOVES;
  return el(
    "section.card.turn",
    { "aria-labelledby": "turn" },
    el("h2", { id: "turn", tabindex: -1 }, "Your move"),
    question(turn) && el("p.question", question(turn)),
    turn.may_speak && field("Say with your move (optional)", seat.speech),
    buttons.length > 0 &&
      el(
        isBoard ? "div.moves.pad" : "div.moves",
        { role: "group", "aria-label": "Legal moves" },
        buttons,
      ),
    mayType &&
      el(
        "form.typed",
        { onsubmit },
        field(buttons.length ? "Or type a move" : "Your answer", typed),
        el("button.primary", "Send"),
      ),
    seat.trouble,
  );
}
