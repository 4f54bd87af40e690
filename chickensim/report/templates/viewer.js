// Steps through the rounds that scene.py describes. Users' text only ever enters the page as text nodes.
const SEAT_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a7b00", "#555555"];

const root = document.currentScript.parentElement;
const part = (name) => root.querySelector(`.rv-${name}`);
const { rounds, key, start } = JSON.parse(root.querySelector("script[type='application/json']").textContent);
const camera = new Camera(part("table"));
const selector = root.querySelector("select");
let round;
let step;

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const listed = (items) => new Intl.ListFormat("en-GB").format(items);
const tileName = (numbers) => numbers.join("-");
const isLaidBy = ([high, low], move) => high === Math.max(...move) && low === Math.min(...move);

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function player(seat) {
  const name = round.names[seat];
  return round.names.filter((other) => other === name).length > 1 ? `${name} (seat ${seat})` : name;
}

// The hands, the yard and the table after the turns so far. `laid` maps a slot to its numbers, covered one first.
// If the next turn is marked, this is the moment of its choice, so its seat has already drawn.
function position() {
  const hands = round.hands.map((hand) => [...hand]);
  const laid = new Map([[0, [round.double, round.double]]]);
  let yard = round.yard;
  let last = 0;
  const mark = round.marks.find(({ turn }) => turn === step + 1);
  const turns = [...round.turns.slice(0, step), ...(mark ? [round.turns[step].slice(0, 2)] : [])];
  for (const [seat, drew, slot, ...move] of turns) {
    hands[seat].push(...drew);
    yard -= drew.length;
    if (slot === undefined) continue;
    hands[seat] = hands[seat].filter((tile) => !isLaidBy(tile, move));
    laid.set(slot, move);
    last = slot;
  }
  const isDouble = (slot) => laid.has(slot) && laid.get(slot)[0] === laid.get(slot)[1];
  const owed = [...round.slots.keys()].filter((slot) => !laid.has(slot) && isDouble(parentOf(slot)));
  const covered = new Set([...laid.keys()].map(parentOf));
  const ends = [...laid.keys()].filter((slot) => !covered.has(slot) && !isDouble(slot));
  const [actor, drew] = turns.at(-1) ?? [null, []];
  return { hands, yard, laid, last, isDouble, owed, ends, mark, actor, drew, over: step === round.turns.length };
}

function parentOf(slot) {
  return round.slots[slot][3];
}

function pointOn(slot, distance) {
  const [x, y, degrees] = round.slots[slot];
  const angle = (degrees * Math.PI) / 180;
  return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
}

function drawTable({ laid, last, isDouble, owed, ends, mark, over }) {
  const placed = (slot) => {
    const [x, y, degrees] = round.slots[slot];
    return `translate(${x} ${y}) rotate(${degrees + (isDouble(slot) ? 90 : 0)})`;
  };
  const joints = [...laid.keys()].slice(1).map((slot) => {
    const from = pointOn(parentOf(slot), isDouble(parentOf(slot)) ? 0 : 0.92);
    return svg("path", { class: "rv-joint", d: `M${from}L${pointOn(slot, isDouble(slot) ? -0.42 : -0.92)}` });
  });
  const gaps = (over ? [] : owed).map((slot) => svg("g", { transform: placed(slot) }, outline("rv-owed")));
  const tiles = [...laid].map(([slot, numbers]) => {
    const tile = domino(numbers, placed(slot));
    tile.classList.toggle("rv-last", slot === last);
    return tile;
  });
  const brackets = (owed.length || over ? [] : ends).map((slot) =>
    svg("path", { class: "rv-end", d: "M0.6 -0.52H1.03V0.52H0.6", transform: placed(slot) }),
  );
  part("table").replaceChildren(svg("circle", { class: "rv-hub", r: 1.6 }), ...joints, ...gaps, ...tiles, ...brackets);
  const points = [...laid.keys(), ...owed].map((slot) => pointOn(slot, 0));
  let focus = pointOn(last, 0);
  if (mark) {
    focus = owed.length ? pointOn(owed[0], 0) : pointOn(ends.find((slot) => laid.get(slot)[1] === mark.better[0]), 1.5);
    part("table").append(badge(true, focus, 1.6));
    points.push(focus);
  }
  camera.show(points, focus);
}

// `mark` is given for the hand that is to make a marked move.
function tileInHand(tile, isDrawn, mark) {
  const drawing = svg("svg", { viewBox: "-0.52 -1.02 1.04 2.04", role: "img" }, domino(tile, "rotate(90)"));
  const isBetter = Boolean(mark) && isLaidBy(tile, mark.better);
  const isPlayed = Boolean(mark) && isLaidBy(tile, round.turns[step].slice(3));
  if (isBetter || isPlayed) drawing.append(badge(isBetter, [0, 1.18]));
  drawing.setAttribute("aria-label", tileName(tile) + (isBetter ? ", the better tile" : isPlayed ? ", played" : ""));
  drawing.classList.toggle("rv-drawn", isDrawn);
  drawing.classList.toggle("rv-better", isBetter);
  return drawing;
}

function drawSeats({ hands, mark, actor, drew, over }) {
  const seats = hands.map((hand, seat) => {
    const tiles = hand
      .sort((one, other) => other[0] - one[0] || other[1] - one[1])
      .map((tile) => tileInHand(tile, drew.includes(tile), seat === actor && mark));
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

// Such as "ann " or "ann draws 3-2 and ", for a verb to follow.
function subject([seat, drew]) {
  const draws = drew.length > 4 ? counted(drew.length, "tile") : listed(drew.map(tileName));
  return `${player(seat)} ${drew.length ? `draws ${draws}${drew.length > 1 ? "," : ""} and ` : ""}`;
}

function turnSentence({ isDouble, owed, mark, over }) {
  if (step === 0) {
    const opening = `The round opens with ${round.double}-${round.double}.`;
    return over || mark ? opening : `${opening} ${player(round.first)} plays first.`;
  }
  const turn = round.turns[step - 1];
  const [slot, covers, leaves] = turn.slice(2);
  if (slot === undefined) return `${subject(turn)}passes.`;
  const plays = `${subject(turn)}plays ${covers}-${leaves}`;
  if (isDouble(slot) && !(over && round.end === "out")) return `${plays}, starting a chicken foot.`;
  if (isDouble(parentOf(slot)) && !owed.length) return `${plays}, finishing the ${parentOf(slot) ? "foot" : "opening"}.`;
  return `${plays}.`;
}

function resultSentence({ hands, over }) {
  if (!over) return "";
  if (round.end === "out") return `${player(hands.findIndex((hand) => !hand.length))} goes out.`;
  const lowest = Math.min(...round.points);
  const winners = [...round.points.keys()].filter((seat) => round.points[seat] === lowest).map(player);
  const win = winners.length > 1 ? "share the win" : "wins";
  return `The round is blocked: ${listed(winners)} ${win} with ${counted(lowest, "point")}.`;
}

function wantedSentence({ laid, owed, ends, over }) {
  if (over) return "The round is over";
  if (!owed.length) {
    const numbers = ends.map((slot) => laid.get(slot)[1]).sort((one, other) => one - other);
    return `Open ends: ${[...new Set(numbers)].join(", ")}`;
  }
  const double = parentOf(owed[0]);
  const [whole, piece] = double ? ["foot", "more toe"] : ["opening", "more arm"];
  return `The ${tileName(laid.get(double))} ${whole} needs ${counted(owed.length, piece)}`;
}

// A browser may refuse storage to a local file, and then only the reader's place is lost.
function stored(access) {
  try {
    return access();
  } catch {
    return null;
  }
}

function markButton({ turn, grade }) {
  const button = html("button", "", `Turn ${turn}: ${grade}`);
  Object.assign(button, { type: "button", title: player(round.turns[turn - 1][0]) });
  button.dataset.mark = grade;
  button.addEventListener("click", () => goTo(turn - 1));
  return button;
}

function goTo(wanted) {
  step = Math.max(0, Math.min(round.turns.length, wanted));
  const now = position();
  drawTable(now);
  drawSeats(now);
  part("sentence").textContent = turnSentence(now) + (now.mark ? ` Now ${subject(round.turns[step])}is to play.` : "");
  part("result").textContent = resultSentence(now);
  part("wanted").textContent = wantedSentence(now);
  part("yard").textContent = `Yard: ${now.yard}`;
  part("count").textContent = `${step} / ${round.turns.length}`;
  part("slider").value = step;
  part("advice").textContent = now.mark?.advice ?? "";
  part("reason").textContent = now.mark?.reason ?? "";
  round.marks.forEach((mark, index) => {
    const button = part("marks").children[index];
    button.setAttribute("aria-current", mark === now.mark);
    if (mark === now.mark) part("marks").scrollLeft = button.offsetLeft - button.offsetWidth;
  });
  stored(() => sessionStorage.setItem(key, JSON.stringify([rounds.indexOf(round) + 1, step + 1])));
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
  camera.reset(highest > 12 ? 26 : highest > 9 ? 21 : 17);
  part("body").classList.toggle("rv-crowded", round.hands.length > 5);
  part("slider").max = round.turns.length;
  goTo(turn - 1);
}

const actions = {
  first: () => goTo(0),
  back: () => goTo(step - 1),
  forward: () => goTo(step + 1),
  last: () => goTo(Infinity),
  zoomIn: () => camera.zoom(1.4),
  zoomOut: () => camera.zoom(1 / 1.4),
  whole: () => camera.showWhole(),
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
root.closest(".review")?.addEventListener("click", (event) => {
  const place = event.target.closest("[data-round]")?.dataset;
  if (place) openRound(Number(place.round), Number(place.turn));
});
openRound(...(stored(() => JSON.parse(sessionStorage.getItem(key))) ?? start));
