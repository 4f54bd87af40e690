// The table as the person in seat 0 sees it, in the markup of board.html.jinja. `onMove` is given [covers, leaves].
class Board {
  static MOST_TILES_IN_ORDER = 14;

  constructor(onMove) {
    this.onMove = onMove;
    this.felt = new Felt(find(".board"));
    // The whole table stays in view, with room for the labels at its ends.
    this.felt.camera.reset(0, 10);
    document.addEventListener("keydown", (event) => this.press(event));
  }

  // `sight` comes from payloads.py. `better` is a move to tick.
  show(sight, better) {
    const { round, moves, drew } = sight;
    find(".board").classList.toggle("is-new", sight !== this.sight);
    this.sight = sight;
    this.now = new Moment(round, round.turns.length, moves.length ? [0, drew] : undefined);
    find(".story").textContent = `${this.now.turnSentence()} ${this.now.resultSentence()}`;
    find(".others").replaceChildren(...[...round.names.keys()].slice(1).map((seat) => this.seatCard(seat)));
    const current = find(".other[aria-current=true]");
    if (current) find(".others").scrollLeft = current.offsetLeft - 1.5 * current.offsetWidth;
    this.drawHand(better);
    this.pick(null);
  }

  say(...content) {
    find(".prompt").replaceChildren(...content);
  }

  // Takes no more taps until the next `show`.
  freeze(text) {
    this.sight = { ...this.sight, moves: [] };
    this.say(text);
  }

  seatCard(seat) {
    const { round, toMove } = this.sight;
    const [, drew, slot, ...move] = round.turns.findLast(([mover]) => mover === seat) ?? [];
    const deed = slot === undefined ? "passed" : `played ${tileName(move)}`;
    const card = html(
      "div",
      "other",
      html("strong", "", round.names[seat]),
      html("span", "", counted(this.now.hands[seat].length, "tile"), drew?.length ? ", drew" : ""),
      html("span", "", drew ? deed : ""),
    );
    card.setAttribute("aria-current", seat === toMove);
    return card;
  }

  movesOf(tile) {
    return this.sight.moves.filter((move) => isLaidBy(tile, move));
  }

  drawHand(better) {
    const hand = this.now.hands[0].sort(heaviestFirst);
    const fits = (tile) => this.movesOf(tile).length > 0;
    // A large hand may have to be scrolled, and then the tiles that fit must not be the ones out of sight.
    if (hand.length > Board.MOST_TILES_IN_ORDER) hand.sort((one, other) => fits(other) - fits(one));
    const buttons = hand.map((tile) => {
      const drawing = upright(tile);
      const isBetter = Boolean(better) && isLaidBy(tile, better);
      drawing.classList.toggle("rv-drawn", this.now.drew.includes(tile));
      if (isBetter) drawing.append(badge(true, [0.42, -0.92]));
      const element = button(fits(tile) ? "tile fits" : "tile", drawing, tileName(tile));
      element.setAttribute("aria-label", `${tileName(tile)}${fits(tile) ? ", fits" : ""}${isBetter ? ", best" : ""}`);
      element.tabIndex = fits(tile) ? 0 : -1;
      return Object.assign(element, { onclick: () => this.tap(tile, element) });
    });
    const isFocusFree = document.activeElement === document.body || document.activeElement.closest(".hand, .prompt");
    find(".hand").replaceChildren(...buttons);
    find(".hand").scrollTop = 0;
    if (isFocusFree || better) (find(".fits:has(.rv-tick)") ?? find(".fits"))?.focus({ preventScroll: true });
  }

  tap(tile, element) {
    const moves = this.movesOf(tile);
    if (moves.length === 1) return this.onMove(moves[0]);
    if (!this.sight.moves.length) return undefined;
    if (moves.length) return this.pick(element, moves);
    this.pick(null);
    const numbers = new Intl.ListFormat("en-GB", { type: "disjunction" }).format([...this.now.wanted.keys()].map(String));
    const cause = this.now.owed.length ? "the double must get its tiles first, so " : "";
    return this.say(`${tileName(tile)} does not fit: ${cause}you need a tile with ${numbers}.`);
  }

  // Holds a tile that fits two ends, until one of those is tapped. With null it lets go.
  pick(element, moves = []) {
    for (const tile of document.querySelectorAll(".fits")) tile.setAttribute("aria-pressed", tile === element);
    const labels = [...this.now.wanted].map(([number, point]) => {
      const label = svg("g", { class: "end-label" }, svg("circle", { r: 10 }), svg("text", {}, number));
      const move = moves.find(([covers]) => covers === number);
      label.classList.toggle("rv-tappable", Boolean(move));
      label.onclick = () => move && this.onMove(move);
      return [point, label, Boolean(move)];
    });
    if (element) find(".board").classList.remove("is-new");
    // Those that can be tapped are drawn last, and so on top.
    this.felt.draw(this.now, labels.sort((one, other) => one[2] - other[2]));
    if (!element) return this.say(this.promptText());
    const ends = moves.map((move) => button("main-action", `On the ${move[0]}`));
    ends.forEach((end, index) => (end.onclick = () => this.onMove(moves[index])));
    this.say("Which end?", ...ends);
    return ends[0].focus({ preventScroll: true });
  }

  promptText() {
    const { moves, drew, toMove } = this.sight;
    if (toMove === null) return "";
    if (toMove !== 0) return `${this.now.player(toMove)} is next.`;
    if (!moves.length) return "Your turn, but none of your tiles fits.";
    if (drew.length) return `Nothing fitted, so you drew ${listed(drew.map(tileName))}. Tap the raised tile to play it.`;
    const [number] = this.now.wanted.keys();
    const need = this.now.owed.length ? `The ${number}-${number} needs a tile with ${number}. ` : "";
    return `Your turn. ${need}Tap a raised tile to play it.`;
  }

  press({ key, target }) {
    const [picked, step] = [find(".fits[aria-pressed=true]"), { ArrowLeft: -1, ArrowRight: 1 }[key]];
    if (key === "Escape" && picked) {
      this.pick(null);
      picked.focus();
    }
    if (!step || target.closest("select, dialog, aside")) return;
    const options = [...document.querySelectorAll(target.closest(".prompt") ? ".prompt button" : ".fits")];
    options.at((options.indexOf(target) + step) % options.length)?.focus();
  }
}

const pairOf = (move) => move.split("-").map(Number);
