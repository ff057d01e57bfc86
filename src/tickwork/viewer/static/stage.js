// The canvas that the panes share: drawing, panning, zooming, pointing and clicking.
//
// A pane has a `camera`, `update(scene)`, `draw(pen, spots)`, `controls()` and `legend()`. As it draws
// it lists its spots: boxes with a `tip` and perhaps a `click`. `draw` returns true to go on moving.
// A pane to which tools apply has `targetsIn(box)`, and `brush(pen, box)` to show them.

import { $, show } from "./dom.js";
import { Pen } from "./paint.js";
import { applyTool, tool } from "./toolbox.js";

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
    [this.leastZoom, this.mostZoom] = [0.7, 40];
    this.reset();
  }

  reset() {
    [this.zoom, this.shift] = [1, [0, 0]];
  }

  frame(pen, { x, y, w, h }, [across, down]) {
    const fitted = Math.max(Math.min((pen.width - 2 * across) / w, (pen.height - 2 * down) / h), 1e-6);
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
    this.pan(dx, dy);
  }

  pan(dx, dy) {
    this.shift = [this.shift[0] + dx, this.shift[1] + dy];
  }

  /** Around a point that is given from the middle of the canvas. */
  magnify(factor, around) {
    const zoom = Math.max(this.leastZoom, Math.min(this.zoom * factor, this.mostZoom));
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
  showKeys();
  if (!isScheduled) requestAnimationFrame(paint);
  isScheduled = true;
}

function showKeys() {
  show($("controls"), ...(pane?.controls() ?? [null, () => null]));
  show($("legend"), ...(pane?.legend() ?? [null, () => null]));
}

function paint() {
  const pen = new Pen(canvas);
  spots = [];
  isScheduled = false;
  if (!pane) pen.text("This world has no places, flows or lattice to draw.", pen.width / 2, pen.height / 2);
  if (pane?.draw(pen, spots)) repaint();
  if (tool && pointer && pane?.brush && (!drag || drag.isBrush)) pane.brush(pen, brushed());
  // Drawing settles the scale, and what needs a key depends on that.
  showKeys();
  showTip();
}

function brushed() {
  const [[x0, y0], [x1, y1]] = [drag?.start ?? pointer, pointer];
  return { x: Math.min(x0, x1), y: Math.min(y0, y1), w: Math.abs(x1 - x0), h: Math.abs(y1 - y0) };
}

const spotAt = ([px, py]) => spots.findLast(({ x, y, w, h }) => px >= x && px <= x + w && py >= y && py <= y + h);

function showTip() {
  const spot = pointer && !drag && spotAt(pointer);
  const tip = $("tip");
  tip.textContent = (spot && spot.tip(pointer)) || "";
  canvas.style.cursor = tool ? "crosshair" : drag ? "grabbing" : spot?.click ? "pointer" : "grab";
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
  const isPlain = !event.shiftKey && event.button === 0;
  drag = { travelled: 0, start: pointer, isPlain, isBrush: Boolean(isPlain && tool && pane?.targetsIn) };
};

canvas.onpointermove = ({ offsetX, offsetY }) => {
  if (drag) {
    const [dx, dy] = [offsetX - pointer[0], offsetY - pointer[1]];
    drag.travelled += Math.hypot(dx, dy);
    if (!drag.isBrush) pane?.camera[drag.isPlain ? "drag" : "pan"](dx, dy);
  }
  pointer = [offsetX, offsetY];
  if (drag || tool) repaint();
  showTip();
};

canvas.onpointerup = () => {
  if (drag?.isBrush) applyTool(pane.targetsIn(brushed(), tool.target));
  else if (drag?.travelled < CLICK_PIXELS) spotAt(pointer)?.click?.();
  drag = null;
  repaint();
};

canvas.onpointerleave = canvas.onpointercancel = () => {
  pointer = drag = null;
  repaint();
};

canvas.ondblclick = (event) => tool || magnify(2.5, event);
canvas.oncontextmenu = (event) => event.preventDefault();
canvas.onwheel = (event) => {
  event.preventDefault();
  magnify(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
};
$("fit").onclick = () => {
  pane?.camera.reset();
  repaint();
};
new ResizeObserver(() => pane && repaint()).observe(canvas);
