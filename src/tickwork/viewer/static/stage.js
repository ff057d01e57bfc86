// The canvas that the panes share: drawing, panning, zooming, pointing and clicking.
//
// A pane has a `camera`, `update(scene)`, `draw(pen, spots)`, `tools()` and `legend()`. As it draws
// it lists its spots: boxes with a `tip` and perhaps a `click`. `draw` returns true to go on moving.

import { $, show } from "./dom.js";
import { Pen } from "./paint.js";

const canvas = $("canvas");
const CLICK_PIXELS = 4;
let pane = null;
let spots = [];
let isScheduled = false;
let pointer = null;
let drag = null;

/** From a pane's own plane to the screen. At zoom 1 the whole of `bounds` is in view. */
export class Camera {
  constructor() {
    this.mostZoom = 40;
    this.reset();
  }

  reset() {
    [this.zoom, this.shift] = [1, [0, 0]];
  }

  frame(pen, { x, y, w, h }, margin) {
    const fitted = Math.max(Math.min((pen.width - 2 * margin) / w, (pen.height - 2 * margin) / h), 1e-6);
    this.scale = fitted * this.zoom;
    this.origin = [
      pen.width / 2 + this.shift[0] - (x + w / 2) * this.scale,
      pen.height / 2 + this.shift[1] - (y + h / 2) * this.scale,
    ];
  }

  point(x, y) {
    return [this.origin[0] + x * this.scale, this.origin[1] + y * this.scale];
  }

  unpoint(x, y) {
    return [(x - this.origin[0]) / this.scale, (y - this.origin[1]) / this.scale];
  }

  box({ x, y, w, h }) {
    const [left, top] = this.point(x, y);
    return { x: left, y: top, w: w * this.scale, h: h * this.scale };
  }

  drag(dx, dy) {
    this.shift = [this.shift[0] + dx, this.shift[1] + dy];
  }

  /** Around a point that is given from the middle of the canvas. */
  magnify(factor, around) {
    const zoom = Math.max(0.7, Math.min(this.zoom * factor, this.mostZoom));
    this.shift = this.shift.map((shift, axis) => around[axis] + ((shift - around[axis]) * zoom) / this.zoom);
    this.zoom = zoom;
  }
}

export const aspect = () => Math.max(0.6, Math.min(canvas.clientWidth / canvas.clientHeight || 1, 2.4));

export function present(next, scene) {
  pane = next;
  pane?.update(scene);
  repaint();
}

export function repaint() {
  show($("tools"), ...(pane?.tools() ?? [null, () => null]));
  show($("legend"), ...(pane?.legend() ?? [null, () => null]));
  if (!isScheduled) requestAnimationFrame(paint);
  isScheduled = true;
}

function paint() {
  const pen = new Pen(canvas);
  spots = [];
  isScheduled = false;
  if (!pane) pen.text("This world has no places, flows or lattice to draw.", pen.width / 2, pen.height / 2);
  if (pane?.draw(pen, spots)) repaint();
  showTip();
}

const spotAt = ([px, py]) => spots.findLast(({ x, y, w, h }) => px >= x && px <= x + w && py >= y && py <= y + h);

function showTip() {
  const spot = pointer && !drag && spotAt(pointer);
  const tip = $("tip");
  tip.textContent = (spot && spot.tip(pointer)) || "";
  canvas.style.cursor = drag ? "grabbing" : spot?.click ? "pointer" : "grab";
  if (!spot) return;
  tip.style.left = `${Math.max(0, Math.min(pointer[0] + 14, canvas.clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${Math.max(0, Math.min(pointer[1] + 16, canvas.clientHeight - tip.offsetHeight - 4))}px`;
}

function magnify(factor, { offsetX, offsetY }) {
  pane?.camera.magnify(factor, [offsetX - canvas.clientWidth / 2, offsetY - canvas.clientHeight / 2]);
  repaint();
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointer = [event.offsetX, event.offsetY];
  drag = { travelled: 0 };
};

canvas.onpointermove = ({ offsetX, offsetY }) => {
  if (drag) {
    const [dx, dy] = [offsetX - pointer[0], offsetY - pointer[1]];
    drag.travelled += Math.hypot(dx, dy);
    pane?.camera.drag(dx, dy);
    repaint();
  }
  pointer = [offsetX, offsetY];
  showTip();
};

canvas.onpointerup = () => {
  if (drag?.travelled < CLICK_PIXELS) spotAt(pointer)?.click?.();
  drag = null;
  repaint();
};

canvas.onpointerleave = canvas.onpointercancel = () => {
  pointer = drag = null;
  showTip();
};

canvas.ondblclick = (event) => magnify(2.5, event);
canvas.onwheel = (event) => {
  event.preventDefault();
  magnify(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
};
$("fit").onclick = () => {
  pane?.camera.reset();
  repaint();
};
new ResizeObserver(() => pane && repaint()).observe(canvas);
