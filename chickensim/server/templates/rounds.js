// Puts the inspector beside the viewer, and has it follow the turn that comes next there.
const viewer = find(".round-viewer");
const inspector = new Inspector(data.source);

function follow() {
  const [round, turn] = viewer.dataset.place.split(",").map(Number);
  const nextChoice = data.choices[round - 1].find((each) => each > turn);
  // The viewer goes to the place that any element within it names in this way.
  Object.assign(jump.dataset, { round, turn: nextChoice ?? turn });
  jump.setAttribute("aria-disabled", !nextChoice);
  inspector.moveTo({ round, turn });
}

const jump = button("", "Next choice");
find(".findings").before(html("div", "buttons", jump));
if (find(".review")) {
  const note = "The judge weighs the position in fresh deals here, so chance puts its figures a little off the review's.";
  find(".findings").after(html("p", "note", note));
}
find(".rv-seats").after(inspector.element);
inspector.element.open = !find(".review");
new MutationObserver(follow).observe(viewer, { attributeFilter: ["data-place"] });
follow();
