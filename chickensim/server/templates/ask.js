// A position from a real table, entered on a pad of numbers. A tile takes two taps, and an end or a double one.
const PARTS = {
  hand: { size: 2, instruction: "Tap the two numbers of each of your tiles. Then tap “Open ends”." },
  ends: { size: 1, instruction: "Tap the number of every open end, twice if two ends show it. Leave out a double that needs tiles." },
  foot: { size: 1, instruction: "If a double still needs tiles, tap its number. Tick the box if it is the one that opened the round." },
  played: { size: 2, instruction: "You may add any tiles that are on the table. The doubles matter most." },
};
const form = find("#position");
const facts = [...form.querySelectorAll("[data-fact]")];
const empty = () => ({ hand: [], ends: [], foot: [], played: [] });
const fields = [...form.querySelectorAll("[name]")];
const valueOf = (field) => (field.type === "checkbox" ? "checked" : "value");
let entered = restored() ?? empty();
let active = "hand";
let half = [];
let shownFoot = String(entered.foot);
let highest = 0;
let latestQuestion;

const setting = new Setting(form, (options) => {
  highest = options.highest;
  const { rules, players, changes } = setting.value;
  const changed = Object.entries(changes).map(([option, value]) => `, ${option}=${value}`);
  find("#rules-name").textContent = `${rules}, ${players} players${changed.join("")}`;
  const keys = Array.from({ length: highest + 1 }, (_, number) => button("", number));
  keys.forEach((key, number) => key.addEventListener("click", () => enter(number)));
  find(".keys").replaceChildren(...keys);
  update();
});

// The next turn is much like this one, so the position outlasts the page. It means nothing without its rules.
function keep() {
  const values = fields.map((field) => field[valueOf(field)]);
  stored(() => sessionStorage.setItem("position", JSON.stringify({ entered, values, rules: setting.value.rules })));
}

function restored() {
  const kept = stored(() => JSON.parse(sessionStorage.getItem("position")));
  if (![...form.elements.rules.options].some(({ value }) => value === kept?.rules)) return null;
  fields.forEach((field, index) => (field[valueOf(field)] = kept.values[index]));
  return kept.entered;
}

function enter(number) {
  const item = [...half, number];
  half = item.length < PARTS[active].size ? item : [];
  if (half.length) return update();
  item.sort((one, other) => other - one);
  const holds = (part) => entered[part].some((tile) => tileName(tile) === tileName(item));
  const isRepeated = item.length === 2 && (holds("hand") || holds("played"));
  if (!isRepeated) entered[active] = active === "foot" ? [item] : [...entered[active], item];
  update();
  if (isRepeated) find("#instruction").textContent = `You have entered ${tileName(item)} already. Tap it to remove it.`;
}

function erase() {
  if (!half.pop()) entered[active].pop();
  update();
}

function choose(part) {
  if (half.length) return complain();
  active = part;
  return update(false);
}

// An answer goes as soon as the position is no longer the one that it was for.
function update(hasChanged = true) {
  for (const row of form.querySelectorAll(".part")) {
    const { part } = row.dataset;
    const chips = entered[part].map((item) => {
      const text = tileName(part === "foot" ? [...item, ...item] : item);
      const chip = onTap(button("", text), () => {
        entered[part] = entered[part].filter((other) => other !== item);
        update();
        row.firstElementChild.focus();
      });
      chip.setAttribute("aria-label", `Remove ${text}`);
      return chip;
    });
    row.firstElementChild.setAttribute("aria-pressed", part === active);
    row.querySelector(".entered").replaceChildren(...chips, part === active && half.length ? `${half}-…` : "");
  }
  find("#instruction").textContent = PARTS[active].instruction;
  find("#opening").hidden = !entered.foot.length;
  // What was said of one double does not hold for the next.
  if (shownFoot && shownFoot !== String(entered.foot)) {
    form.elements.is_opening.checked = false;
    form.elements.toes_left.value = "";
  }
  shownFoot = String(entered.foot);
  keep();
  if (!hasChanged) return;
  latestQuestion = null;
  find(".judgement").replaceChildren();
}

function answerParts(answer) {
  // The server calls a fact by its argument's name, and the reader knows it by its label.
  const labelOf = (name) => (form.elements[name] ? `“${form.elements[name].labels[0].textContent}”` : name);
  if (answer instanceof Error) return [html("p", "problem", answer.message.replace(/\w+_\w+/g, labelOf))];
  return [
    html("p", "verdict", answer.verdict),
    ...answer.turnsOn.map((sentence) => html("p", "", sentence)),
    ...(answer.moves ? rankingParts(answer) : []),
    html("details", "", html("summary", "", "The position, as it was understood"), html("pre", "", answer.position)),
  ];
}

function goToAnswer() {
  find(".judgement").focus({ preventScroll: true });
  find(".judgement").scrollIntoView({ block: "nearest" });
}

function whatIsMissing() {
  if (half.length) return `Tap the second number of ${half}-…, or erase it.`;
  if (!entered.hand.length) return "Enter your tiles first.";
  // With neither, `advise` would suppose an opening on a double of its own choice.
  return entered.ends.length || entered.foot.length ? "" : "Enter the open ends, or the double that needs tiles.";
}

function complain() {
  find("#instruction").replaceChildren(html("span", "problem", whatIsMissing()));
}

async function ask() {
  if (whatIsMissing()) return complain();
  const told = Object.fromEntries(facts.filter(({ value }) => value.trim()).map(({ name, value }) => [name, value]));
  const { hand, ends, foot, played } = entered;
  if (form.elements.is_opening.checked) told.double = String(foot[0][0]);
  const question = JSON.stringify({ setting: setting.value, hand, ends: ends.flat(), foot: foot[0]?.[0], played, ...told });
  if (question === latestQuestion) return goToAnswer();
  latestQuestion = question;
  const answer = await waitingFor(JUDGE_WAIT, request("/api/advice", JSON.parse(question))).catch((error) => error);
  if (question !== latestQuestion) return undefined;
  if (answer instanceof Error) latestQuestion = null;
  find(".judgement").replaceChildren(...answerParts(answer));
  return goToAnswer();
}

for (const row of form.querySelectorAll(".part")) {
  row.addEventListener("click", ({ target }) => target.closest(".entered button, label") || choose(row.dataset.part));
}
form.addEventListener("input", () => update());
find("#erase").addEventListener("click", erase);
find("#clear").addEventListener("click", () => {
  [entered, active, half] = [empty(), "hand", []];
  for (const fact of facts) fact.value = "";
  update();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
// A number of two digits is ambiguous when typed, so for the larger sets the keys are reached with Tab.
document.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey, target }) => {
  if (ctrlKey || metaKey || altKey || target.closest("input, select")) return;
  if (/^[0-9]$/.test(key) && Number(key) <= highest && highest < 10) enter(Number(key));
  if (key === "Backspace") erase();
});
addEventListener("pageshow", () => setting.resolve());
update();
