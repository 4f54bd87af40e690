// The judge's ranking from opinions.py as a table, and what its figures mean. `remarks` are by move.
function rankingParts({ moves, key }, remarks = {}) {
  const rows = moves.map(({ move, loss, why }) => [move, loss, [remarks[move] ?? "", ...why].join(" ")]);
  return [figures("ranking", ["Move", "Gives up", "Why"], rows), html("p", "note", key)];
}
