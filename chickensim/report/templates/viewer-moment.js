const isLaidBy = ([high, low], move) => high === Math.max(...move) && low === Math.min(...move);
const heaviestFirst = (one, other) => other[0] - one[0] || other[1] - one[1];

// A round that scene.py describes, after `step` turns: where the tiles are, and sentences that tell of it.
// A tile that is face down is null. `begun` is [seat, tiles drawn] of a turn that has got as far as its choice.
class Moment {
  constructor(round, step, begun) {
    Object.assign(this, { round, step, yard: round.yard, last: 0 });
    this.hands = round.hands.map((hand) => [...hand]);
    // From a slot to its numbers, covered one first.
    this.laid = new Map([[0, [round.double, round.double]]]);
    const turns = [...round.turns.slice(0, step), ...(begun ? [begun] : [])];
    for (const [seat, drew, slot, ...move] of turns) {
      const hand = this.hands[seat];
      hand.push(...drew);
      this.yard -= drew.length;
      if (slot === undefined) continue;
      hand.splice(hand.findIndex((tile) => !tile || isLaidBy(tile, move)), 1);
      this.laid.set(slot, move);
      this.last = slot;
    }
    this.owed = [...round.slots.keys()].filter((slot) => !this.laid.has(slot) && this.isDouble(this.parentOf(slot)));
    const covered = new Set([...this.laid.keys()].map((slot) => this.parentOf(slot)));
    this.ends = [...this.laid.keys()].filter((slot) => !covered.has(slot) && !this.isDouble(slot));
    [this.actor, this.drew] = turns.at(-1) ?? [null, []];
    this.over = Boolean(round.end) && step === round.turns.length;
  }

  parentOf(slot) {
    return this.round.slots[slot][3];
  }

  isDouble(slot) {
    return this.laid.has(slot) && this.laid.get(slot)[0] === this.laid.get(slot)[1];
  }

  pointOn(slot, distance) {
    const [x, y, degrees] = this.round.slots[slot];
    const angle = (degrees * Math.PI) / 180;
    return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
  }

  // From each number that may be covered, rising, to the point where such a tile will go.
  get wanted() {
    if (this.over) return new Map();
    const [toe] = this.owed;
    if (toe) return new Map([[this.laid.get(this.parentOf(toe))[0], this.pointOn(toe, 0)]]);
    // As in scene.py, the end that is nearest the middle is the one to be covered.
    const depth = (slot) => (slot ? 1 + depth(this.parentOf(slot)) : 0);
    const shown = (slot) => this.laid.get(slot)[1];
    const ends = [...this.ends].sort((one, other) => shown(one) - shown(other) || depth(one) - depth(other));
    const nearest = ends.filter((slot, index) => !index || shown(ends[index - 1]) !== shown(slot));
    return new Map(nearest.map((slot) => [shown(slot), this.pointOn(slot, 1.9)]));
  }

  player(seat) {
    const { names } = this.round;
    return names.filter((name) => name === names[seat]).length > 1 ? `${names[seat]} (seat ${seat})` : names[seat];
  }

  // The reader, in the seat that `round.reader` names, is "You".
  verb(seat, plain, third = `${plain}s`) {
    return seat === this.round.reader ? plain : third;
  }

  // Such as "ann " or "ann draws 3-2 and ", for a verb to follow.
  subject([seat, drew]) {
    const draws = drew.length > 4 || !drew[0] ? counted(drew.length, "tile") : listed(drew.map(tileName));
    const drawing = `${this.verb(seat, "draw")} ${draws}${drew.length > 1 ? "," : ""} and `;
    return `${this.player(seat)} ${drew.length ? drawing : ""}`;
  }

  turnSentence(namesFirstPlayer = true) {
    const { round, step } = this;
    if (step === 0) {
      const opening = `The round opens with ${round.double}-${round.double}.`;
      const first = ` ${this.player(round.first)} ${this.verb(round.first, "play")} first.`;
      return this.over || !namesFirstPlayer ? opening : opening + first;
    }
    const turn = round.turns[step - 1];
    const [seat, , slot, covers, leaves] = turn;
    if (slot === undefined) return `${this.subject(turn)}${this.verb(seat, "pass", "passes")}.`;
    const plays = `${this.subject(turn)}${this.verb(seat, "play")} ${covers}-${leaves}`;
    if (this.isDouble(slot) && !(this.over && round.end === "out")) return `${plays}, starting a chicken foot.`;
    const parent = this.parentOf(slot);
    if (this.isDouble(parent) && !this.owed.length) return `${plays}, finishing the ${parent ? "foot" : "opening"}.`;
    return `${plays}.`;
  }

  // Of the turn that has begun.
  choiceSentence() {
    const subject = this.subject([this.actor, this.drew]);
    return this.actor === this.round.reader ? `${subject}are to play.` : `Now ${subject}is to play.`;
  }

  resultSentence() {
    if (!this.over) return "";
    const { points, end } = this.round;
    const out = this.hands.findIndex((hand) => !hand.length);
    if (end === "out") return `${this.player(out)} ${this.verb(out, "go", "goes")} out.`;
    const lowest = Math.min(...points);
    const winners = [...points.keys()].filter((seat) => points[seat] === lowest);
    const win = winners.length > 1 ? "share the win" : this.verb(winners[0], "win");
    const names = listed(winners.map((seat) => this.player(seat)));
    return `The round is blocked: ${names} ${win} with ${counted(lowest, "point")}.`;
  }

  wantedSentence() {
    if (this.over) return "The round is over";
    if (!this.owed.length) return `Open ends: ${[...this.wanted.keys()].join(", ")}`;
    const double = this.parentOf(this.owed[0]);
    const [whole, piece] = double ? ["foot", "more toe"] : ["opening", "more arm"];
    return `The ${tileName(this.laid.get(double))} ${whole} needs ${counted(this.owed.length, piece)}`;
  }
}
