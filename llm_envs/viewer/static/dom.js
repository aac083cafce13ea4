// Building pages. Strings become text nodes, never markup, so a model's words stay words.

/** `spec` is a tag with classes, as in "p.quiet". Attributes are optional. */
export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style")
      for (const pair of Object.entries(value)) node.style.setProperty(...pair);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const ICONS = {
  first: "M6 5h2v14H6zM19 5v14L9 12z",
  back: "M15.4 5 17 6.6 11.6 12l5.4 5.4-1.6 1.6-7-7z",
  next: "M8.6 5 7 6.6l5.4 5.4L7 17.4 8.6 19l7-7z",
  last: "M16 5h2v14h-2zM5 5v14l10-7z",
  play: "M8 5v14l11-7z",
  pause: "M6.5 5h4v14h-4zM13.5 5h4v14h-4z",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  return fill(svg, path);
}

let labelled = 0;

export function field(label, control, help) {
  control.id ||= `field-${++labelled}`;
  if (help) control.setAttribute("aria-describedby", `${control.id}-help`);
  const hint = help && el("small", { id: `${control.id}-help` }, help);
  return el("div.field", el("label", { for: control.id }, label), control, hint);
}

/** `choices` are values, or pairs of a value and its label. */
export function options(choices, chosen) {
  return choices
    .map((choice) => (Array.isArray(choice) ? choice : [choice, choice]))
    .map(([value, label]) => el("option", { value, selected: `${value}` === `${chosen}` }, label));
}

export const select = (choices, chosen, onchange) =>
  el("select", { onchange: (event) => onchange(event.target.value) }, options(choices, chosen));

export const card = (heading, ...children) => el("section.card", el("h2", heading), children);
export const badge = (text, tone = "plain") => el(`span.badge.${tone}`, text);
export const problem = (error) => el("p.problem", { role: "alert" }, error.message);
export const waiting = (text) => el("p.waiting", { role: "status" }, text);
export const scrolling = (label, ...children) =>
  el("div.scrolls", { role: "group", "aria-label": label, tabindex: 0 }, children);

export function heading(text, subtitle, ...actions) {
  document.title = `${text} · llm-envs`;
  const words = el("div", el("h1", text), subtitle && el("p.quiet", subtitle));
  return el("div.heading", words, actions.length > 0 && el("div.actions", actions));
}

/** The first `words` columns hold words, and the rest numbers. */
export function table(label, columns, rows, words = columns.length) {
  const kind = (index) => (index < words ? "" : ".number");
  const cell = (content, index) => el(`td${kind(index)}`, content);
  const head = columns.map((name, index) => el(`th${kind(index)}`, { scope: "col" }, name));
  const body = rows.map((row) => el("tr", row.map(cell)));
  return scrolling(label, el("table", el("thead", el("tr", head)), el("tbody", body)));
}

export const sleep = (ms) => new Promise((woken) => setTimeout(woken, ms));

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");
export const signed = (value) =>
  value
    .toLocaleString("en", { signDisplay: "exceptZero", maximumFractionDigits: 2 })
    .replace("-", "−");

/** `unit` is in the plural, or empty. */
export const withUnit = (reward, unit = "") =>
  `${signed(reward)} ${Math.abs(reward) === 1 ? unit.replace(/s$/, "") : unit}`.trim();

export const gameTitle = (name) =>
  capital(name).replace(/ (?!(?:of|the|and) )./g, (start) => start.toUpperCase());

/** A notice for each damaged run. */
export const notices = (warnings = []) => warnings.map((text) => el("p.notice", text));

export function dollars(amount) {
  if (amount == null) return "unknown";
  const digits = amount >= 1 || amount === 0 ? 2 : 4;
  return `$${amount.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits })}`;
}

export function when(seconds) {
  const date = new Date(seconds * 1000);
  const text = date.toLocaleString("en", {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
  return el("time", { datetime: date.toISOString(), title: date.toString() }, text);
}

export function query(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** The part of the address after #, which says what the page shows. */
export function route() {
  const [path, search] = location.hash.slice(1).split("?");
  return { path, params: Object.fromEntries(new URLSearchParams(search)) };
}

export const remember = (values) =>
  history.replaceState(history.state, "", `#${route().path}${query(values)}`);

/** Changes some of the address's values, and keeps the others. */
export const alsoRemember = (values) => remember({ ...route().params, ...values });

export const linkTo = (href) => document.querySelector(`main a[href="${CSS.escape(href)}"]`);

/** Notes the link by which a page is left, and its height in the window, for the way back. */
function noteDeparture({ target }) {
  const link = target.closest("a[href^='#/']");
  if (link) history.replaceState({ href: link.hash, top: link.getBoundingClientRect().top }, "");
}

/** Goes back to that link as soon as the page has it, which may be after a list has loaded. */
function returnToDeparture(page, signal) {
  const { href, top } = history.state ?? {};
  if (!href) return;
  history.replaceState(null, "");
  const observer = new MutationObserver(() => {
    const link = linkTo(href);
    if (!link) return;
    observer.disconnect();
    link.focus({ preventScroll: true });
    scrollBy(0, link.getBoundingClientRect().top - top);
  });
  observer.observe(page, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
}

/** Calls `show` now and whenever the address changes, with a signal for leaving the page. */
export function onRoute(show) {
  const main = document.getElementById("main");
  let leaving;
  async function go() {
    const isFirst = !leaving;
    leaving?.abort();
    leaving = new AbortController();
    const page = el("div.page", waiting("Loading…"));
    fill(main, page);
    if (!isFirst) main.focus({ preventScroll: true });
    scrollTo(0, 0);
    const { signal } = leaving;
    returnToDeparture(page, signal);
    try {
      await show(page, route(), signal);
    } catch (error) {
      if (!signal.aborted) fill(page, heading("This cannot be shown"), problem(error));
    }
  }
  document.querySelector(".skip").addEventListener("click", (event) => {
    event.preventDefault(); // The address must keep its place.
    main.focus();
  });
  history.scrollRestoration = "manual";
  main.addEventListener("click", noteDeparture);
  addEventListener("hashchange", go);
  go();
}
