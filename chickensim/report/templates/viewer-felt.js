// The tiles on the table and the line above them, drawn into the markup of viewer-felt.html.jinja within `root`.
class Felt {
  constructor(root) {
    this.part = (name) => root.querySelector(`.rv-${name}`);
    const camera = (this.camera = new Camera(this.part("table")));
    this.part("whole").onclick = () => camera.showWhole();
    this.part("zoom-out").onclick = () => camera.zoom(1 / 1.4);
    this.part("zoom-in").onclick = () => camera.zoom(1.4);
  }

  // `markers` are pairs of a point and a drawing that stands there. They are kept within the frame.
  draw(now, markers = [], focus = now.pointOn(now.last, 0)) {
    const { laid, owed, over } = now;
    const placed = (slot) => {
      const [x, y, degrees] = now.round.slots[slot];
      return `translate(${x} ${y}) rotate(${degrees + (now.isDouble(slot) ? 90 : 0)})`;
    };
    const joints = [...laid.keys()].slice(1).map((slot) => {
      const from = now.pointOn(now.parentOf(slot), now.isDouble(now.parentOf(slot)) ? 0 : 0.92);
      return svg("path", { class: "rv-joint", d: `M${from}L${now.pointOn(slot, now.isDouble(slot) ? -0.42 : -0.92)}` });
    });
    const gaps = (over ? [] : owed).map((slot) => svg("g", { transform: placed(slot) }, outline("rv-owed")));
    const tiles = [...laid].map(([slot, numbers]) => {
      const tile = domino(numbers, placed(slot));
      tile.classList.toggle("rv-last", slot === now.last);
      return tile;
    });
    const brackets = (owed.length || over ? [] : now.ends).map((slot) =>
      svg("path", { class: "rv-end", d: "M0.6 -0.52H1.03V0.52H0.6", transform: placed(slot) }),
    );
    const marked = markers.map(([point, drawing]) => svg("g", { transform: `translate(${point})` }, drawing));
    const hub = svg("circle", { class: "rv-hub", r: 1.6 });
    this.part("table").replaceChildren(hub, ...joints, ...gaps, ...tiles, ...brackets, ...marked);
    this.part("wanted").textContent = now.wantedSentence();
    this.part("yard").textContent = `Yard: ${now.yard}`;
    const points = [...laid.keys(), ...owed].map((slot) => now.pointOn(slot, 0));
    this.camera.show([...points, ...markers.map(([point]) => point)], focus);
  }
}
