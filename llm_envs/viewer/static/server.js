// Asking the server.
import { query } from "./dom.js";

// The token leaves the address at once, so that no copied link or shared screen has it. It is kept
// in the storage of this port alone: a cookie would be sent to every server on the machine.
const givenToken = new URLSearchParams(location.search).get("token");
if (givenToken) localStorage.setItem("token", givenToken);
history.replaceState(history.state, "", location.pathname + location.hash);
const token = () => localStorage.getItem("token") ?? "";

async function ask(path, request) {
  const headers = { ...request.headers, Authorization: `Bearer ${token()}` };
  const response = await fetch(`/api/${path}`, { ...request, headers }).catch((error) => {
    throw request.signal?.aborted
      ? error
      : new Error("The viewer does not answer. Is llm-envs view still running?");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(
    answer.error ?? `The viewer answered: ${response.status} ${response.statusText}.`,
  );
}

export const get = async (path, values, signal) =>
  (await ask(path + query(values), { signal })).json();

export async function post(path, values) {
  const headers = { "Content-Type": "application/json" };
  return (await ask(path, { method: "POST", headers, body: JSON.stringify(values) })).json();
}

/** What the replay page reads a game from. */
export function servedGame(id, signal) {
  const path = `games/${encodeURIComponent(id)}`;
  return {
    story: (values, stop = signal) => get(path, values, stop),
    position: (values) => get(`${path}/position`, values, signal),
    control: (values) => post(`${path}/control`, values),
    move: (values) => post(`${path}/move`, values),
    file: async (view) => (await ask(`${path}/file${query({ view })}`, { signal })).blob(),
  };
}
