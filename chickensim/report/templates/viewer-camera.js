// Frames the tiles played so far. Where that would make pips too small to read, it follows the last tile instead.
// A scale is pixels to a tile's width.
class Camera {
  static LARGEST_FIT = 52;
  static LARGEST = 110;

  constructor(element) {
    this.element = element;
    element.addEventListener("pointerdown", (event) => {
      if (event.target.closest(".rv-tappable")) return;
      element.setPointerCapture(event.pointerId);
      this.grip = event;
    });
    element.addEventListener("pointermove", (event) => {
      if (!element.hasPointerCapture(event.pointerId) || event.pointerId !== this.grip.pointerId) return;
      const dragged = [event.clientX - this.grip.clientX, event.clientY - this.grip.clientY];
      this.centre = this.centre.map((value, axis) => value - dragged[axis] / this.scale);
      this.grip = event;
      this.aim();
    });
    new ResizeObserver(() => this.aim()).observe(element);
  }

  // `padding` is in pixels.
  reset(readableScale, padding = 0) {
    Object.assign(this, { readableScale, padding });
    this.chosenScale = null;
  }

  show(points, focus) {
    const margin = 1.6;
    this.bounds = [0, 1].map((axis) => {
      const values = points.map((point) => point[axis]);
      return [Math.min(...values) - margin, Math.max(...values) + margin];
    });
    this.centre = this.focus = focus;
    this.aim();
  }

  zoom(factor) {
    if (!this.cropped) this.centre = this.focus;
    const scale = Math.min(this.scale * factor, Camera.LARGEST);
    // A reader who zooms out to the whole table wants all of it as it grows, and not the scale that fits it now.
    this.chosenScale = scale > this.fit + 0.01 ? scale : 0;
    this.aim();
  }

  showWhole() {
    this.chosenScale = 0;
    this.aim();
  }

  aim() {
    const { width, height } = this.element.getBoundingClientRect();
    if (!width || !height || !this.bounds) return;
    const size = [width, height];
    const fits = this.bounds.map(([low, high], axis) => (size[axis] - 2 * this.padding) / (high - low));
    const fit = Math.min(Camera.LARGEST_FIT, ...fits);
    this.fit = fit;
    // Seeing everything is worth slightly smaller pips.
    const automatic = fit > 0.75 * this.readableScale ? fit : this.readableScale;
    this.scale = Math.max(fit, this.chosenScale ?? automatic);
    const span = size.map((pixels) => pixels / this.scale);
    this.cropped = this.bounds.some(([low, high], axis) => high - low > span[axis] + 0.01);
    this.centre = this.bounds.map(([low, high], axis) => {
      const slack = Math.max(0, high - low - span[axis]) / 2;
      const middle = (low + high) / 2;
      return Math.min(middle + slack, Math.max(middle - slack, this.centre[axis]));
    });
    const corner = this.centre.map((value, axis) => value - span[axis] / 2);
    this.element.setAttribute("viewBox", [...corner, ...span].join(" "));
    this.element.style.setProperty("--scale", this.scale);
    this.element.classList.toggle("rv-cropped", this.cropped);
    this.element.classList.toggle("rv-zoomed", this.chosenScale > automatic);
  }
}
