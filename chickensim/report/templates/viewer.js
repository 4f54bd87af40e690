// Steps through the rounds that scene.py describes.
const SEAT_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a7b00", "#555555"];

const root = document.currentScript.parentElement;
const part = (name) => root.querySelector(`.rv-${name}`);
const { rounds, key, start } = JSON.parse(root.querySelector("script[type='application/json']").textContent);
const felt = new Felt(root);
const selector = root.querySelector("select");
let round;
let step;

// `mark` is given for the hand that is to make a marked move.
function tileInHand(tile, isDrawn, mark) {
  const drawing = upright(tile);
  const isBetter = Boolean(mark) && isLaidBy(tile, mark.better);
  const isPlayed = Boolean(mark) && isLaidBy(tile, round.turns[step].slice(3));
  if (isBetter || isPlayed) drawing.append(badge(isBetter, [0, 1.18]));
  drawing.setAttribute("aria-label", tileName(tile) + (isBetter ? ", the better tile" : isPlayed ? ", played" : ""));
  drawing.classList.toggle("rv-drawn", isDrawn);
  drawing.classList.toggle("rv-better", isBetter);
  return drawing;
}

function drawSeats({ hands, actor, drew, over }, mark) {
  const seats = hands.map((hand, seat) => {
    const tiles = hand.sort(heaviestFirst).map((tile) => tileInHand(tile, drew.includes(tile), seat === actor && mark));
    const total = round.totals[seat] + (over ? round.points[seat] : 0);
    const who = html(
      "div",
      "rv-who",
      html("span", "rv-name", round.names[seat]),
      html("span", "rv-place", round.names[seat] === `seat ${seat}` ? "" : `seat ${seat}`),
      html("span", "rv-total", round.totals.some(Boolean) ? `total ${total}` : ""),
      over
        ? html("span", "rv-score", counted(round.points[seat], "point"))
        : html("span", "rv-holds", counted(hand.length, "tile")),
    );
    const card = html("div", "rv-seat", who, html("div", "rv-hand", ...tiles));
    card.classList.toggle("rv-acted", seat === actor);
    card.style.borderLeftColor = round.colours[seat] ?? SEAT_COLOURS[seat % SEAT_COLOURS.length];
    return card;
  });
  part("seats").replaceChildren(...seats);

  // A narrow screen has room for one hand above the table, and for a figure on each of the others.
  const near = seats[round.ownSeat] ?? seats[actor ?? round.first];
  part("near").replaceChildren(near.cloneNode(true));
  near.classList.add("rv-repeated");
  const figures = hands.map((hand, seat) =>
    html("span", "", `seat ${seat}: `, html("strong", "", over ? round.points[seat] : hand.length)),
  );
  part("sizes").replaceChildren(over ? "Points" : "Tiles", ...figures);
}

function markButton({ turn, grade }) {
  const button = html("button", "", `Turn ${turn}: ${grade}`);
  Object.assign(button, { type: "button", title: round.names[round.turns[turn - 1][0]] });
  button.dataset.mark = grade;
  button.addEventListener("click", () => goTo(turn - 1));
  return button;
}

function goTo(wanted) {
  step = Math.max(0, Math.min(round.turns.length, wanted));
  // If the next turn is marked, this is the moment of its choice, so its seat has already drawn.
  const mark = round.marks.find(({ turn }) => turn === step + 1);
  const now = new Moment(round, step, mark && round.turns[step].slice(0, 2));
  const betterEnd = mark && now.wanted.get(mark.better[0]);
  felt.draw(now, mark ? [[betterEnd, badge(true, [0, 0], 1.6)]] : [], betterEnd);
  drawSeats(now, mark);
  part("sentence").textContent = now.turnSentence(!mark) + (mark ? ` ${now.choiceSentence()}` : "");
  part("result").textContent = now.resultSentence();
  part("count").textContent = `${step} / ${round.turns.length}`;
  part("slider").value = step;
  part("advice").textContent = mark?.advice ?? "";
  part("reason").textContent = mark?.reason ?? "";
  round.marks.forEach((each, index) => {
    const button = part("marks").children[index];
    button.setAttribute("aria-current", each === mark);
    if (each === mark) part("marks").scrollLeft = button.offsetLeft - button.offsetWidth;
  });
  const place = [rounds.indexOf(round) + 1, step + 1];
  stored(() => sessionStorage.setItem(key, JSON.stringify(place)));
  root.dataset.place = place; // for a page that has more to say of this position
  // A truly disabled button would swallow the keys while it has the focus.
  for (const [action, spent] of Object.entries({ first: !step, back: !step, forward: now.over, last: now.over })) {
    root.querySelector(`[data-do=${action}]`).setAttribute("aria-disabled", spent);
  }
}

// Shows the position before a turn. Rounds and turns count from 1.
function openRound(number, turn = 1) {
  round = rounds[number - 1];
  if (selector) {
    selector.selectedIndex = number - 1;
    // A phone's menu cuts a long title short.
    const title = selector.selectedOptions[0].textContent;
    part("whole-title").textContent = title.length > 36 ? title : "";
  }
  part("marks").replaceChildren(...round.marks.map(markButton));
  part("scoring").textContent = round.scoring;
  part("command").textContent = round.command;
  part("again").hidden = !round.command;
  const highest = Math.max(round.double, ...round.hands.flat(2), ...round.turns.flatMap(([, drew]) => drew.flat()));
  felt.camera.reset(highest > 12 ? 26 : highest > 9 ? 21 : 17);
  part("body").classList.toggle("rv-crowded", round.hands.length > 5);
  part("slider").max = round.turns.length;
  goTo(turn - 1);
}

const actions = {
  first: () => goTo(0),
  back: () => goTo(step - 1),
  forward: () => goTo(step + 1),
  last: () => goTo(Infinity),
};

// The keys need no click first. Home and End belong to the page unless the viewer is in the middle of the screen.
function actionForKey(event) {
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return undefined;
  const arrows = { ArrowLeft: actions.back, ArrowRight: actions.forward };
  const all = { ...arrows, Home: actions.first, End: actions.last };
  if (root.contains(event.target)) return all[event.key];
  if (event.target.closest(".round-viewer, .scrolls")) return undefined;
  const { top, bottom } = root.getBoundingClientRect();
  if (top < innerHeight / 2 && bottom > Math.min(innerHeight / 2, root.offsetHeight)) return all[event.key];
  return bottom > 0 && top < innerHeight ? arrows[event.key] : undefined;
}

document.addEventListener("keydown", (event) => {
  const action = actionForKey(event);
  if (!action) return;
  event.preventDefault();
  action();
});
for (const button of root.querySelectorAll("[data-do]")) button.addEventListener("click", actions[button.dataset.do]);
part("slider").addEventListener("input", (event) => goTo(Number(event.target.value)));
selector?.addEventListener("change", (event) => openRound(event.target.selectedIndex + 1));
(root.closest(".review") ?? root).addEventListener("click", (event) => {
  const place = event.target.closest("[data-round]")?.dataset;
  if (place) openRound(Number(place.round), Number(place.turn));
});
openRound(...(stored(() => JSON.parse(sessionStorage.getItem(key))) ?? start));
