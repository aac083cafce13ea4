// The forms for moves that are too many to list: an amount, a bundle, or a row of choices.
import { el, fill } from "./dom.js";

const LONGEST_LABEL = 48;
let choicesMade = 0;

function amountControl(blank, draft) {
  const input = (type, label) =>
    el("input", {
      type,
      min: blank.least,
      max: blank.most,
      value: blank.value,
      required: type === "number",
      "aria-label": label,
      oninput({ target }) {
        blank.value = target.valueAsNumber;
        if (target.value) (target === slider ? digits : slider).value = target.value;
        draft.changed();
      },
    });
  const [slider, digits] = [
    input("range", blank.label),
    input("number", `${blank.label}, exactly`),
  ];
  return el("div.amount", slider, digits);
}

function bundleControl(blank, draft) {
  function stepper(thing) {
    const step = (more, sign, verb, isAllowed) => {
      const onclick = () => isAllowed() && (blank.add(thing, more), draft.changed());
      const button = el(
        "button",
        { type: "button", "aria-label": `${verb} ${thing}`, onclick },
        sign,
      );
      // A disabled button would drop the keyboard's focus.
      draft.watch(() => (button.ariaDisabled = isAllowed() ? null : "true"));
      return button;
    };
    const taken = el("output", { "aria-label": thing });
    draft.watch(() => fill(taken, blank.counts.get(thing)));
    return el(
      "div.stepper",
      el("span", thing),
      step(-1, "−", "Less", () => blank.counts.get(thing) > 0),
      taken,
      step(1, "+", "More", () => blank.mayAdd(thing)),
    );
  }
  const tally = el("span");
  if (blank.size != null) draft.watch(() => fill(tally, `: ${blank.total} of ${blank.size}`));
  return el(
    "fieldset.bundle",
    el("legend", blank.label, tally),
    [...blank.counts.keys()].map(stepper),
  );
}

function choiceControl(blank, draft) {
  const name = `choice-${++choicesMade}`;
  function option(words) {
    const onchange = () => ((blank.words = words), draft.changed());
    const radio = el("input", { type: "radio", name, onchange });
    draft.watch(() => (radio.checked = blank.words === words));
    return el("label", radio, words);
  }
  return el(
    "div.options",
    { role: "radiogroup", "aria-label": blank.label },
    el("span", blank.label),
    blank.options.map(option),
  );
}

const CONTROLS = { amount: amountControl, bundle: bundleControl, choice: choiceControl };

export function composerForm(composition, draft) {
  const { title, blanks } = composition;
  if (blanks.every((blank) => blank.kind === "amount" && blank.least === blank.most)) return null;
  const send = el("button.primary");
  draft.watch(() => {
    const { move } = composition;
    fill(send, move && move.length <= LONGEST_LABEL ? move : "Submit").disabled = !move;
  });
  const onsubmit = (event) => {
    event.preventDefault();
    draft.seat.play(composition.move);
  };
  const form = el(
    "form.composer",
    { onsubmit, "aria-label": title },
    blanks.map((blank) => CONTROLS[blank.kind](blank, draft)),
    send,
  );
  // Bundles take room, so they wait in a fold where they are one of several things to do.
  const { moves } = draft.turn;
  const verb = composition.parts[0].words;
  const isOptional = moves.some((move) => !move.startsWith(verb));
  if (!(isOptional && blanks.some((blank) => blank.kind === "bundle")))
    return el("div", el("h3", title), form);
  const folded = el("details", el("summary", title), form);
  draft.watch(() => (folded.open ||= draft.composing === composition));
  return folded;
}
