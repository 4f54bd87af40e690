// What the bots and the judge make of one position at a time, in the markup of inspector.html.jinja.
// It asks only while it is open, and has one request under way at most.
class Inspector {
  constructor(source) {
    this.source = source;
    this.element = find(".inspector");
    this.element.addEventListener("toggle", () => this.load());
  }

  // `place` is as in forms.py, or null if a game is not at one of the person's choices.
  moveTo(place) {
    this.place = place;
    const idle = "They answer when you have a choice. The review has every seat's turns.";
    this.show([html("p", "note", place ? "Asking…" : idle)]);
    this.load();
  }

  show(parts, call = "") {
    find(".findings").replaceChildren(...parts);
    find(".call").hidden = !call;
    find(".call .paste").textContent = call;
    find(".call .copy").textContent = "Copy the code";
  }

  async load() {
    const { place } = this;
    if (!this.element.open || !place || this.isAsking) return;
    this.isAsking = true;
    const waitText = "Asking the bots and the judge. Each is compiled the first time, which can take half a minute.";
    const found = await waitingFor(waitText, request(`${this.source}/inspection`, place)).catch((error) => error);
    this.isAsking = false;
    if (place !== this.place) this.load();
    else if (found instanceof Error) this.show([html("p", "problem", found.message)]);
    else this.show([html("p", "", html("strong", "", found.title)), ...Inspector.findings(found)], found.call);
  }

  static findings({ position, bots, ranking }) {
    if (!ranking) return [];
    const lossOf = (move) => ranking.moves.find((each) => each.move === move)?.loss ?? "";
    const rows = bots.map(({ name, plays }) => [name, plays ?? "broke", lossOf(plays)]);
    const differing = bots.filter(({ plays, inCall }) => plays !== inCall);
    return [
      html("pre", "", position),
      figures("opinions", ["Bot", "Would play", "Gives up"], rows),
      ...bots.filter(({ output }) => output).map(({ name, output }) => html("pre", "", `${name}:\n${output}`)),
      html("p", "", `The judge: ${ranking.verdict}`),
      ...rankingParts(ranking),
      ...differing.map(({ name, inCall }) =>
        html("p", "", `In the code below, ${name} plays ${inCall}, since it goes by chance or by what that leaves out.`),
      ),
    ];
  }
}
