// Asking the server.
import { el, fill, linkTo, problem, query, sleep } from "./dom.js";

// The token leaves the address at once, so that no copied link or shared screen has it. It is kept
// in the storage of this port alone: a cookie would be sent to every server on the machine.
let givenToken = new URLSearchParams(location.search).get("token");
history.replaceState(history.state, "", location.pathname + location.hash);
const token = () => localStorage.getItem("token") ?? "";
const bearing = (secret) => ({ Authorization: `Bearer ${secret}` });

/** Stores the address's token only if the viewer takes it: a stale link must not lock anybody out. */
async function tryGivenToken() {
  const given = givenToken;
  // Anything else is no token, and may be no header either.
  if (/^[\w-]{1,100}$/.test(given ?? "")) {
    const response = await fetch("/api/token", { headers: bearing(given) });
    await response.text(); // An unread answer keeps its request open.
    if (response.ok) localStorage.setItem("token", given);
    else if (response.status !== FORBIDDEN) throw new Error(UNANSWERED);
  }
  givenToken = null;
}

const [RETRY_MS, REFRESH_MS] = [1000, 2000];
const [FORBIDDEN, GATEWAY_FAILURES] = [403, [502, 503, 504]];
const UNANSWERED = "The viewer does not answer. Is llm-envs view still running?";

/** A request that did not get through, and so may be worth making again. */
class Unanswered extends Error {}

const offline = el("p.problem.offline", { role: "alert" }, `${UNANSWERED} Reconnecting…`);

/** `read` takes the answer from the response, whose body too may be cut short. */
async function ask(path, request, read = (response) => response.json()) {
  const unanswered = (error) => {
    throw request.signal?.aborted ? error : new Unanswered(UNANSWERED);
  };
  await tryGivenToken().catch(unanswered);
  const headers = { ...request.headers, ...bearing(token()) };
  const response = await fetch(`/api/${path}`, { ...request, headers }).catch(unanswered);
  if (GATEWAY_FAILURES.includes(response.status)) unanswered(request.signal?.reason);
  offline.remove();
  if (response.ok) return read(response).catch(unanswered);
  const answer = await response.json().catch(() => ({}));
  throw new Error(
    answer.error ?? `The viewer answered: ${response.status} ${response.statusText}.`,
  );
}

/** Asks until the viewer answers, or `signal` says that the page was left. */
export async function get(path, values, signal) {
  for (;;) {
    try {
      return await ask(path + query(values), { signal });
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      if (!offline.isConnected) document.querySelector("main").append(offline);
      await sleep(RETRY_MS);
    }
  }
}

/** Calls `draw` with each new answer, and keeps the keyboard's place across it. */
export async function watch(path, signal, draw) {
  let last;
  const refusal = el("div.offline");
  async function refresh() {
    const answer = await get(path, {}, signal);
    refusal.remove();
    if (last === (last = JSON.stringify(answer))) return;
    const href = document.activeElement.getAttribute("href");
    draw(answer);
    if (href && document.activeElement === document.body)
      linkTo(href)?.focus({ preventScroll: true });
  }
  function fail(error) {
    if (!signal.aborted && !refusal.isConnected)
      document.querySelector("main").append(fill(refusal, problem(error)));
  }
  async function again() {
    if (signal.aborted) return;
    if (!document.hidden) await refresh().catch(fail);
    setTimeout(again, REFRESH_MS);
  }
  await refresh();
  setTimeout(again, REFRESH_MS);
}

/** Yields at once and then whenever the game has changed, for as long as the connection lasts. */
async function* changes(path, signal) {
  const socket = new WebSocket(`ws://${location.host}/api/${path}/changes`, ["llm-envs", token()]);
  let [hasNews, wake] = [true, () => {}];
  const close = () => socket.close();
  socket.onmessage = () => {
    hasNews = true;
    wake();
  };
  socket.onclose = () => wake();
  signal.addEventListener("abort", close);
  try {
    while (socket.readyState <= WebSocket.OPEN) {
      if (hasNews) {
        hasNews = false;
        yield;
      } else await new Promise((woken) => (wake = woken));
    }
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

export function post(path, values) {
  const headers = { "Content-Type": "application/json" };
  return ask(path, { method: "POST", headers, body: JSON.stringify(values) });
}

/** What the replay page reads a game from. */
export function servedGame(id, signal) {
  const path = `games/${encodeURIComponent(id)}`;
  return {
    story: (values, stop = signal) => get(path, values, stop),
    position: (values) => get(`${path}/position`, values, signal),
    review: (values) => get(`${path}/review`, values, signal),
    control: (values) => post(`${path}/control`, values),
    move: (values) => post(`${path}/move`, values),
    file: (view) => ask(`${path}/file${query({ view })}`, { signal }, (file) => file.blob()),
    changes: (stop) => changes(path, stop),
  };
}
