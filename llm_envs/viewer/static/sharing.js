// Passing a game on, as a link or as a file.
import { el, fill } from "./dom.js";

/** `text` gives what is to be copied. */
export function copyButton(label, text) {
  async function copy() {
    const written = navigator.clipboard.writeText(text());
    fill(
      button,
      await written.then(
        () => "Copied",
        () => "Copy it by hand",
      ),
    );
    setTimeout(() => fill(button, label), 2000);
  }
  const button = el("button", { onclick: copy }, label);
  return button;
}

export function saveMenu(story, source, fail) {
  const summary = el("summary.button", "Save as HTML");
  function close() {
    menu.open = false;
    summary.focus();
  }
  async function save(view) {
    close();
    fill(summary, "Saving…");
    try {
      const href = URL.createObjectURL(await source.file(view));
      el("a", { href, download: `${story.id}-${view}.html` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      fail(error);
    }
    fill(summary, "Save as HTML");
  }
  const choice = (view, label, help) =>
    el("button", { onclick: () => save(view) }, el("b", label), el("small", help));
  const isSeat = !["all", "public"].includes(story.view);
  const menu = el(
    "details.menu",
    summary,
    el(
      "div",
      choice("public", "The public view", "No secrets, prompts or reasoning."),
      isSeat &&
        choice(
          story.view,
          `The view of player_${story.view}`,
          "With that seat’s secrets, prompts and reasoning.",
        ),
      choice("all", "Every view", "With all secrets, prompts and reasoning."),
    ),
  );
  menu.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  menu.addEventListener("focusout", ({ relatedTarget }) => {
    if (relatedTarget && !menu.contains(relatedTarget)) menu.open = false;
  });
  return menu;
}
