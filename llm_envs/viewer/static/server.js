// Asking the server.
import { query } from "./dom.js";

async function ask(path, request) {
  const response = await fetch(`/api/${path}`, request).catch((error) => {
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
