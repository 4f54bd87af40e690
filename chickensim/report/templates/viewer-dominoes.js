// Dominoes as SVG. The unit is a tile's width, and a tile lies along x with its first number on the left.

// Pips by row. Up to nine they stand on the usual grid of three, given as columns; above that, rows are counted.
const GRID_PIPS = ["", "/1", "0//2", "0/1/2", "02//02", "02/1/02", "012//012", "012/1/012", "012/02/012", "012/012/012"];
const ROW_PIPS = ["424", "434", "444", "32323", "4334", "33333", "4444", "43334", "43434"];
const PIP_COLOURS = [
  "", "#0b7fab", "#2b7d2b", "#c62828", "#7a4a21", "#1c3f9e", "#b26a00", "#8031a7", "#00695c", "#2a2a2a",
  "#d1480f", "#8e1240", "#4f5b66", "#5c7300", "#bd2a8a", "#3b2a85", "#00708a", "#8a3b12", "#1f4d1f",
];

function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function pipCentres(number) {
  if (number < GRID_PIPS.length) {
    const rows = GRID_PIPS[number].split("/");
    return rows.flatMap((columns, row) => [...columns].map((column) => [(column - 1) * 0.27, (row - 1) * 0.27]));
  }
  const rows = [...ROW_PIPS[number - GRID_PIPS.length]].map(Number);
  const widest = Math.max(...rows);
  const spread = (index, count, width) => (index / (count - 1) - 0.5) * width;
  return rows.flatMap((count, row) => {
    const width = number === 10 ? 0.63 : (0.63 * (count - 1)) / (widest - 1);
    const y = spread(row, rows.length, rows.length > 3 ? 0.66 : 0.56);
    return Array.from({ length: count }, (_, column) => [spread(column, count, width), y]);
  });
}

function pips(number, middle) {
  return svg("path", {
    class: "rv-pips",
    d: pipCentres(number).map(([x, y]) => `M${(middle + x).toFixed(3)} ${y.toFixed(3)}h0`).join(""),
    stroke: PIP_COLOURS[number] || "none",
    "stroke-width": number < 10 ? 0.21 : number < 13 ? 0.17 : 0.14,
  });
}

function outline(className) {
  return svg("rect", { class: className, x: -1, y: -0.5, width: 2, height: 1, rx: 0.11 });
}

// A tick for the better move or a cross for the one that was played, so that neither rests on its colour.
function badge(isBetter, [x, y], scale = 1) {
  return svg(
    "g",
    { class: `rv-badge ${isBetter ? "rv-tick" : "rv-cross"}`, transform: `translate(${x} ${y}) scale(${scale})` },
    svg("circle", { r: 0.32 }),
    svg("path", { d: isBetter ? "M-.16 0l.11 .13l.2 -.25" : "M-.12 -.12l.24 .24m0 -.24l-.24 .24" }),
  );
}

function domino([left, right], transform) {
  return svg(
    "g",
    { class: "rv-tile", transform },
    svg("title", {}, `${left}-${right}`),
    outline("rv-face"),
    svg("path", { class: "rv-bar", d: "M0 -0.4V0.4" }),
    pips(left, -0.5),
    pips(right, 0.5),
  );
}

// A tile that stands on its end, as in a hand.
function upright(tile) {
  const attributes = { viewBox: "-0.52 -1.02 1.04 2.04", role: "img", "aria-label": tileName(tile) };
  return svg("svg", attributes, domino(tile, "rotate(90)"));
}
