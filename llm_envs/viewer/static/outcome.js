// How a game came out, and what it cost.
import { dollars, el, number, sum, table, withUnit } from "./dom.js";

export function seatsTable(story, isOver) {
  const moves = story.frames.map((frame) => frame.move).filter((move) => move?.calls);
  const withUsage = moves.length > 0 && story.view === "all";
  if (!(withUsage || isOver)) return null;
  const rows = story.players.map((name, seat) => {
    const own = moves.filter((move) => move.seat === seat);
    const cost = own.some((move) => move.cost == null) ? null : sum(own, (move) => move.cost);
    const usage = [
      number(sum(own, (move) => move.calls)),
      number(sum(own, (move) => move.tokens)),
      dollars(cost),
    ];
    return [
      `player_${seat}`,
      name,
      ...(withUsage ? usage.map((text) => (own.length ? text : "–")) : []),
      ...(isOver ? [el("b", withUnit(story.rewards[seat], story.reward_unit))] : []),
    ];
  });
  const columns = [
    "Seat",
    "Player",
    ...(withUsage ? ["Calls", "Tokens", "Cost"] : []),
    ...(isOver ? ["Reward"] : []),
  ];
  return table("Seats", columns, rows, 2);
}

export function ending({ players, rewards, reward_unit: unit, truncated }) {
  if (truncated) return "The game was truncated: it reached its limit of moves.";
  if (players.length === 1)
    return `The game is over, with a reward of ${withUnit(rewards[0], unit)}.`;
  const winners = [...players.keys()].filter((seat) => rewards[seat] > 0);
  if (!winners.length) return "The game is over, and nobody won.";
  const list = (words) => new Intl.ListFormat("en-GB").format(winners.map(words));
  const name = (seat) => `player_${seat} (${players[seat]})`;
  return unit
    ? `The game is over: ${list((seat) => `${name(seat)} won ${withUnit(rewards[seat], unit)}`)}.`
    : `The game is over: ${list(name)} won.`;
}
