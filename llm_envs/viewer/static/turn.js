// The form in which a person moves.
import { el, field, fill, problem } from "./dom.js";

const MAX_SPEECH = 1000;
const CELL = /^([A-Z])(\d+)$/;

export function turnForm(turn, send) {
  const [typed, said] = [el("input", { type: "text", autocomplete: "off", required: true }), el("input", { type: "text", autocomplete: "off", maxlength: MAX_SPEECH })];
  const trouble = el("div");
  const play = (move) => send({ turn: turn.number, move, say: said.value }).catch((error) => fill(trouble, problem(error)));

  // Moves that are named like cells keep their places on the board.
  const isBoard = turn.moves.length > 0 && turn.moves.every((move) => CELL.test(move));
  const buttons = turn.moves.map((move) => {
    const [, row, column] = CELL.exec(move) ?? [];
    const style = isBoard ? { "grid-area": `${row.charCodeAt(0) - 64} / ${column}` } : {};
    return el("button", { type: "button", style, onclick: () => play(move) }, move);
  });
  const mayType = !turn.lists_every_move || turn.moves.length > 12;
  const onsubmit = (event) => {
    event.preventDefault();
    play(typed.value);
  };
  return el("section.card.turn", { "aria-labelledby": "turn" },
    el("h2", { id: "turn", tabindex: -1 }, "Your move"),
    turn.question && el("p.question", turn.question.replace(/^Your move[.:] (.)/, (_, first) => first.toUpperCase())),
    turn.may_speak && field("Say with your move (optional)", said),
    mayType && el("form.typed", { onsubmit }, field(turn.moves.length ? "Type a move" : "Your answer", typed), el("button.primary", "Send")),
    trouble,
    buttons.length > 0 && el(isBoard ? "div.moves.pad" : "div.moves", { role: "group", "aria-label": "Legal moves" }, buttons));
}
