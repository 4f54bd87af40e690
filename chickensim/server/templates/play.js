// A game. The server takes one turn for each request, and this page asks for them at the reader's pace.
const api = `/api${location.pathname}`;
const board = new Board((move) => act("turn", { move }));
const inspector = new Inspector(api);
const help = find("dialog");
let state;
let timer;
let lastAction = Promise.resolve();

// Actions are sent one at a time. One whose position has passed by then is dropped, unless it holds for any.
function act(action, body = {}, holdsForAny = false) {
  const seen = state;
  lastAction = lastAction.then(async () => {
    if (state !== seen && !holdsForAny) return;
    clearTimeout(timer);
    const sent = request(`${api}/${action}`, { version: state.version, ...body });
    const waitText = state.toMove ? `${board.now.player(state.toMove)} is thinking, or being compiled.` : "Saving.";
    // Another tab has moved the game on, or is about to.
    const caughtUp = sent.catch((error) => (error.status === 409 ? request(api) : Promise.reject(error)));
    await waitingFor(waitText, caughtUp).then(show).catch(showTrouble);
  });
}

function showTrouble({ message }) {
  find("#trouble").replaceChildren(`${message} `, onTap(button("", "Reload"), () => location.reload()));
}

function show(next) {
  const knownNotices = (state ?? next).notices.length;
  state = next;
  const { number, roundCount, moves, toMove, notices } = state;
  board.show(state);
  showSheet(state);
  find("#round-title").textContent = `Round ${number} of ${roundCount}`;
  find("#hint").setAttribute("aria-disabled", !moves.length);
  find("#undo").setAttribute("aria-disabled", !state.canUndo);
  find("#notices").replaceChildren(...notices.map(noticeCard));
  find("#trouble").textContent = notices.length > knownNotices ? notices.at(-1).title : "";
  find(".judgement").replaceChildren();
  for (const selector of [".prompt", ".hand", "#actions", ".others"]) find(selector).hidden = toMove === null;
  find(".outcome").hidden = toMove !== null;
  inspector.moveTo(moves.length > 1 ? place() : null);
  if (toMove === null) endRound();
  goOn();
}

function place() {
  return { round: state.number, turn: state.round.turns.length + 1, version: state.version };
}

function noticeCard({ title, detail }) {
  return html("section", "card notice", html("p", "problem", title), ...(detail ? [html("pre", "", detail)] : []));
}

function goOn() {
  clearTimeout(timer);
  if (state.toMove === null || state.moves.length || help.open) return;
  timer = setTimeout(() => act("turn"), Number(find("#pace").value));
}

async function endRound() {
  const seen = state;
  showOutcome(state, board.now);
  const review = await waitingFor(JUDGE_WAIT, request(`${api}/reviews/${state.number}`, {})).catch((error) => error);
  if (state !== seen) return;
  if (review instanceof Error) find("#review").textContent = `There is no review yet. ${review.message}`;
  else showReview(review);
}

async function hint() {
  const seen = state;
  if (state.moves.length === 1) return board.say(`Play ${tileName(state.moves[0])}: it is your only move.`);
  board.say("The judge is thinking…");
  seen.hint ??= waitingFor(JUDGE_WAIT, request(`${api}/ranking`, place()));
  const ranking = await seen.hint.catch((error) => error);
  if (state !== seen) return undefined;
  if (ranking instanceof Error) {
    delete seen.hint;
    return board.say(ranking.message);
  }
  board.show(state, pairOf(ranking.moves[0].move));
  find(".judgement").replaceChildren(html("h2", "", "Hint"), ...rankingParts(ranking));
  return board.say(ranking.verdict);
}

function drawExample(element) {
  const count = Number(element.dataset.toes);
  const toes = [3, 0, 6, 1].slice(0, count).map((number, index) => {
    const spread = index - (count - 1) / 2;
    return domino([5, number], `translate(0.5 0) rotate(${spread * 36}) translate(${2 + Math.abs(spread) * 0.1} 0)`);
  });
  element.append(domino([2, 5], "translate(-1.3 0)"), domino([5, 5], "translate(0.3 0) rotate(90)"), ...toes);
}

function openHelp() {
  help.showModal();
  goOn();
}

onTap(find("#hint"), hint);
onTap(find("#undo"), () => act("undo", {}, true));
onTap(find("#deal"), () => act("deal"));
onTap(find("#open-help"), openHelp);
help.addEventListener("close", () => {
  remember("knows the game", true);
  find(".fits")?.focus({ preventScroll: true });
  goOn();
});
find("#pace").value = remembered("pace") ?? find("#pace").value;
find("#pace").addEventListener("change", ({ target }) => {
  remember("pace", target.value);
  goOn();
});
document.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey, repeat, target }) => {
  if (ctrlKey || metaKey || altKey || repeat || target.closest("select, dialog")) return;
  find(`[aria-keyshortcuts="${CSS.escape(key.toUpperCase())}"]`)?.click();
});
drawExample(find(".example"));
show(data);
if (!remembered("knows the game") && !data.isOver) openHelp();
