// A replay that was saved as one file, and reads its game from there.
import { onRoute } from "./dom.js";
import { replayPage } from "./replay.js";

const bytes = Uint8Array.from(atob(document.getElementById("game").textContent), (c) =>
  c.charCodeAt(0),
);
const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
const { stories, reviews, positions, pieces } = await new Response(unzipped).json();

const unpack = (packed) =>
  JSON.parse(JSON.stringify(packed), (_, value) =>
    Array.isArray(value?.$) ? value.$.map((piece) => pieces[piece]).join("") : value,
  );

const [firstView] = Object.values(stories)[0].views;
const savedGame = {
  story: async ({ view }) => stories[Object.hasOwn(stories, view) ? view : firstView],
  review: async ({ view }) => reviews[view],
  async position({ view, step, heat }) {
    const position = positions[view][step];
    return unpack((!heat && position.plain) || position);
  },
};

onRoute((page, { params }, signal) => replayPage(page, savedGame, params, signal));
