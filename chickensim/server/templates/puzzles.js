// Each mistake as a puzzle. The judge is asked only after an attempt, so the page does not hold the answers.
const SMALL_LOSS = 1;
const api = `/api${location.pathname.replace(/\/again$/, "")}`;
const board = new Board(attempt);
let index = -1;
let solvedCount = 0;

function nextPuzzle() {
  index += 1;
  const puzzle = data[index];
  find("#puzzle").hidden = !puzzle;
  find("#done").hidden = Boolean(puzzle);
  find(".judgement").replaceChildren();
  find("#puzzle-title").textContent = puzzle ? `Puzzle ${index + 1} of ${data.length}` : "";
  if (!puzzle) {
    const score = `You found a good move in ${solvedCount} of ${counted(data.length, "puzzle")}.`;
    find("#done .verdict").textContent = data.length ? score : "No move was marked, so there is nothing to try again.";
    return find("#done .verdict").focus();
  }
  find("#next").textContent = "Skip";
  document.activeElement.blur();
  board.show(puzzle);
  return board.say(`Round ${puzzle.number}, turn ${puzzle.turn}. There was a better move than yours. Find the best.`);
}

async function attempt(pair) {
  const [puzzle, move] = [data[index], tileName(pair)];
  if (puzzle.isTried) return;
  puzzle.isTried = true;
  board.say(`You try ${move}. The judge is thinking…`);
  const asked = request(`${api}/ranking`, { round: puzzle.number, turn: puzzle.turn });
  const ranking = await waitingFor(JUDGE_WAIT, asked).catch((error) => error);
  if (puzzle !== data[index]) return;
  if (ranking instanceof Error) {
    puzzle.isTried = false;
    board.say(ranking.message);
    return;
  }
  const [best, tried] = [ranking.moves[0], ranking.moves.find((each) => each.move === move)];
  const isSolved = move !== puzzle.played && (!tried.isWorse || tried.points < SMALL_LOSS);
  solvedCount += isSolved;
  const played = ranking.moves.find((each) => each.move === puzzle.played);
  const inGame = `In the game you played ${played.move}, which gives up ${played.loss} points.`;
  const praise = tried === best ? `Right: ${move} is best.` : `Good: ${move} is close to the best, ${best.move}.`;
  const lead = move === puzzle.played ? "You played that in the game too" : "Not quite";
  const blame = `${lead}: ${move} gives up ${tried.loss} points against ${best.move}. ${tried.why[0] ?? ""}`;
  board.show(puzzle, pairOf(best.move));
  board.freeze(isSolved ? `${praise} ${inGame}` : blame);
  const remarks = { [move]: "Your try.", [puzzle.played]: "Played in the game." };
  find(".judgement").replaceChildren(html("h2", "", "The answer"), ...rankingParts(ranking, remarks));
  find("#next").textContent = index + 1 < data.length ? "Next puzzle" : "Finish";
  find("#next").focus({ preventScroll: true });
}

onTap(find("#next"), nextPuzzle);
nextPuzzle();
