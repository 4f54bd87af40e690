// The scores on the play page: the sheet, and the end of a round with its review.
function showSheet({ sheet, score, round }) {
  const rows = sheet.map(([double, ...points]) => [`${double}-${double}`, ...points]);
  find("#sheet").replaceChildren(figures("sheet", ["Round", ...round.names], rows, ["Total", ...score]));
}

function showOutcome({ round, score, isOver, number }, now) {
  const rows = now.hands.map((hand, seat) => {
    const tiles = html("span", "", ...hand.sort(heaviestFirst).map(upright));
    return [now.player(seat), tiles, round.points[seat], score[seat]];
  });
  find("#left-over").replaceChildren(figures("", ["", "Left in hand", "Points", "Total"], rows));

  const winners = [...score.keys()].filter((seat) => score[seat] === Math.min(...score));
  const win = winners.length > 1 ? "share" : now.verb(winners[0], "win");
  const result = `${listed(winners.map((seat) => now.player(seat)))} ${win} the game`;
  find("#winner").textContent = isOver ? `${result}, with ${counted(score[winners[0]], "point")}.` : "";
  find("#deal").hidden = isOver;
  find("#new-game").hidden = !isOver;
  find(isOver ? "#new-game" : "#deal").focus({ preventScroll: true });
  find("#again").hidden = true;
  find("#again").href = `${location.pathname}/again${isOver ? "" : `?round=${number}`}`;
  find("#see-review").href = `${location.pathname}/review${isOver ? "" : `?round=${number}`}`;
  find("#review").textContent = "The judge is reviewing your choices…";
}

function showReview({ round, game }) {
  find("#review").textContent = `In this round, ${round.text}${game ? ` In the whole game, ${game.text}` : ""}`;
  find("#again").hidden = !(game ?? round).mistakes;
}
