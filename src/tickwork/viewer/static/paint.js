// Drawing on a canvas, in CSS pixels.

export const INK = "#20242e";
export const SOFT = "#565d6b";
export const FAINT = "#9aa0ad";
export const ACCENT = "#3b5bdb";
export const WRONG = "#d6333f";
export const AMBER = "#e08700";
export const PALETTE = ["#3b5bdb", "#e8590c", "#2f9e44", "#9c36b5", "#0c8599", "#c2255c", "#b08900", "#5c677d"];

const FAMILY = getComputedStyle(document.documentElement).fontFamily;
const MOST_SPRITES = 2000;
const sprites = new Map();

/** The world's pictures, by name. */
export const emoji = new Map();

export const rgb = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

/** Colour glyphs are slow to set, so each is set once for a size. */
function sprite(glyph, pixels) {
  const key = `${pixels} ${glyph}`;
  if (sprites.size > MOST_SPRITES) sprites.clear();
  if (!sprites.has(key)) {
    const side = Math.ceil(pixels * 1.3);
    const context = new OffscreenCanvas(side, side).getContext("2d");
    Object.assign(context, { font: `${pixels}px ${FAMILY}`, textAlign: "center", textBaseline: "middle" });
    context.fillText(glyph, side / 2, side / 2 + pixels * 0.07, side);
    sprites.set(key, context.canvas);
  }
  return sprites.get(key);
}

const hues = new Map();

/** The mean colour of a glyph if it has a strong one, so that a dot can stand for it. */
export function hueOf(glyph) {
  if (glyph && !hues.has(glyph)) {
    const canvas = sprite(glyph, 16);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const sums = [0, 0, 0, 0];
    data.forEach((value, at) => (sums[at % 4] += at % 4 === 3 ? value : value * data[at | 3]));
    const mean = sums.slice(0, 3).map((sum) => Math.round(sum / (sums[3] || 1)));
    const isStrong = Math.max(...mean) - Math.min(...mean) > 70;
    hues.set(glyph, isStrong ? `#${mean.map((part) => part.toString(16).padStart(2, "0")).join("")}` : null);
  }
  return hues.get(glyph);
}

/** An image with a pixel for each cell. `colourOf(index)` gives red, green, blue and alpha. */
export function raster(width, height, colourOf) {
  const image = new ImageData(width, height);
  for (let at = 0; at < width * height; at++) image.data.set(colourOf(at), 4 * at);
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** The colour at a share of the way along a list of `[r, g, b]` stops. */
export function ramp(stops, share) {
  const position = Math.max(0, Math.min(share, 1)) * (stops.length - 1);
  const at = Math.min(Math.floor(position), stops.length - 2);
  return stops[at].map((part, channel) => part + (stops[at + 1][channel] - part) * (position - at));
}

/** Making one clears the canvas. A style has any of `fill`, `stroke`, `width`, `dash` and `alpha`. */
export class Pen {
  constructor(canvas) {
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    this.context = canvas.getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.context, { textBaseline: "middle", lineJoin: "round", lineCap: "round" });
  }

  shape(trace, { fill, stroke, width = 1, dash = [], alpha = 1 }) {
    const { context } = this;
    context.globalAlpha = alpha;
    context.beginPath();
    trace(context);
    if (fill) {
      context.fillStyle = fill;
      context.fill();
    }
    if (stroke) {
      Object.assign(context, { strokeStyle: stroke, lineWidth: width }).setLineDash(dash);
      context.stroke();
    }
  }

  line(points, style) {
    this.shape((path) => points.forEach(([x, y]) => path.lineTo(x, y)), style);
  }

  disc(x, y, radius, style) {
    this.shape((path) => path.arc(x, y, radius, 0, 2 * Math.PI), style);
  }

  box({ x, y, w, h }, radius, style) {
    this.shape((path) => path.roundRect(x, y, w, h, radius), style);
  }

  /** Its tip is at `to`, and it points away from `from`. */
  arrowhead(from, to, size, style) {
    const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const barb = (turn) => [to[0] - size * Math.cos(angle + turn), to[1] - size * Math.sin(angle + turn)];
    this.line([barb(0.42), to, barb(-0.42)], style);
  }

  image(source, { x, y, w, h }) {
    Object.assign(this.context, { globalAlpha: 1, imageSmoothingEnabled: false }).drawImage(source, x, y, w, h);
    this.context.imageSmoothingEnabled = true;
  }

  glyph(glyph, x, y, size, alpha = 1) {
    const image = sprite(glyph, Math.max(1, Math.round(size * devicePixelRatio)));
    const side = image.width / devicePixelRatio;
    this.context.globalAlpha = alpha;
    this.context.drawImage(image, Math.round(x - side / 2), Math.round(y - side / 2), side, side);
  }

  measure(text, size, weight = 400) {
    this.context.font = `${weight} ${size}px ${FAMILY}`;
    return this.context.measureText(text).width;
  }

  /** With an ellipsis, if it would be wider than `most`. */
  shorten(text, size, weight, most) {
    let letters = [...String(text)].slice(0, 200);
    while (letters.length > 1 && this.measure(letters.join(""), size, weight) > most) letters = [...letters.slice(0, -2), "…"];
    return letters.join("");
  }

  text(text, x, y, { size = 12, weight = 400, colour = INK, align = "center", halo, most = 400, alpha = 1 } = {}) {
    const { context } = this;
    const fitting = this.shorten(text, size, weight, most);
    this.measure(fitting, size, weight);
    Object.assign(context, { fillStyle: colour, textAlign: align, globalAlpha: alpha });
    if (halo) {
      Object.assign(context, { strokeStyle: halo, lineWidth: 3 }).setLineDash([]);
      context.strokeText(fitting, x, y);
    }
    context.fillText(fitting, x, y);
  }

  /** Text in a rounded box around a point. Returns the box. */
  pill(text, x, y, { size = 11, colour = INK, most = 220, ...style }) {
    const [w, h] = [Math.min(this.measure(text, size), most) + size * 1.1, size * 1.7];
    const box = { x: x - w / 2, y: y - h / 2, w, h };
    this.box(box, h / 2, style);
    this.text(text, x, y + 0.5, { size, colour, most, alpha: style.alpha });
    return box;
  }
}
