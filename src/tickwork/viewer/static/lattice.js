// The lattice: its energy as a cloud that turns, one slice of it, its ledger and its knobs.

import { $, bar, h, number, show } from "./dom.js";
import { answer } from "./console.js";
import { field } from "./field.js";
import { ask, lens, look } from "./link.js";
import { PALETTE, ramp, raster, rgb } from "./paint.js";
import { Camera } from "./stage.js";

const NIGHT = "#12141f";
const STOPS = ["#3f4fc9", "#9b4fd1", "#ee5f8b", "#ffa94d", "#fff6c2"];
const GLOW = STOPS.map(rgb);
const SHADES = Array.from({ length: 32 }, (_, at) => `rgb(${ramp(GLOW, at / 31)})`);
const LABEL = { colour: "#8d94b0", size: 12 };
const CORNERS = Array.from({ length: 8 }, (_, at) => [at & 1, (at >> 1) & 1, at >> 2]);
const LEAST_REACH = 48;
const ROUND_POINTS = 3000;

/** Where some positions on a ring begin, and how far they reach: all of it but its widest gap. */
export function arcOf(positions, length) {
  const sorted = [...new Set(positions)].sort((a, b) => a - b);
  const gaps = sorted.map((position, at) => position - (at ? sorted[at - 1] : sorted.at(-1) - length));
  const widest = gaps.indexOf(Math.max(...gaps));
  return { start: sorted[widest], extent: length - gaps[widest] };
}

class Orbit extends Camera {
  reset() {
    super.reset();
    [this.yaw, this.pitch, this.subject] = [0.6, 0.42, null];
  }

  drag(dx, dy) {
    this.yaw += dx / 150;
    this.pitch = Math.max(-1.55, Math.min(this.pitch + dy / 150, 1.55));
  }

  /** It turns about the whole torus, unless all that there is to see lies in a small part of it. */
  aim(side, points) {
    const arcs = side.map((length, axis) => arcOf(points.map((cell) => cell[axis]), length));
    const reach = Math.max(1.5 * Math.hypot(...arcs.map(({ extent }) => extent)), LEAST_REACH);
    const isSmall = points.length > 0 && 3 * reach < Math.hypot(...side);
    const centre = arcs.map(({ start, extent }, axis) => (start + (extent + 1) / 2) % side[axis]);
    this.subject = isSmall ? { centre, reach } : { centre: side.map((length) => length / 2), reach: Math.hypot(...side) };
    this.depthRange = Math.hypot(...side);
    this.leastZoom = (0.7 * this.subject.reach) / Math.hypot(...side);
  }

  /** The middle of a cell, or of its image across a seam of the torus if that is nearer to the subject. */
  nearest(cell, side) {
    return cell.map((value, axis) => value + 0.5 - side[axis] * Math.round((value + 0.5 - this.subject.centre[axis]) / side[axis]));
  }

  magnify(factor, around) {
    super.magnify(factor, around.map((value, axis) => value - this.offset[axis]));
  }

  /** From cells to x, y and depth on the screen, with z upwards. */
  projection(pen, area) {
    const [cy, sy, cp, sp] = [Math.cos(this.yaw), Math.sin(this.yaw), Math.cos(this.pitch), Math.sin(this.pitch)];
    const { centre, reach } = this.subject;
    this.offset = [area.x + (area.w - pen.width) / 2, area.y + (area.h - pen.height) / 2];
    this.scale = (this.zoom * Math.min(area.w, area.h) * 0.94) / reach;
    return (cell) => {
      const [x, y, z] = cell.map((value, axis) => value - centre[axis]);
      const [across, away] = [x * cy - y * sy, x * sy + y * cy];
      const depth = away * cp - z * sp;
      const near = this.scale / (1 + (0.3 * depth) / this.depthRange);
      return [area.x + area.w / 2 + this.shift[0] + across * near, area.y + area.h / 2 + this.shift[1] - (z * cp + away * sp) * near, depth];
    };
  }
}

export class LatticePane {
  camera = new Orbit();

  update({ picture }) {
    const { values, slice } = (this.picture = picture);
    const cells = slice.flat();
    const peak = (all) => all.reduce((most, value) => Math.max(most, value), 1);
    this.peak = peak(values);
    const [floor, top] = [Math.log(values.reduce((least, value) => Math.min(least, value), this.peak) / 2), Math.log(this.peak)];
    this.brightness = (value) => Math.max(0, (Math.log(value) - floor) / (top - floor));
    const dimming = Math.min(1, this.peak / peak(cells));
    this.plane = raster(slice[0].length, slice.length, (at) => (cells[at] > 0 ? [...ramp(GLOW, this.brightness(cells[at] * dimming)), 255] : [26, 29, 44, 255]));
    this.camera.mostZoom = Math.max(...picture.side) / 4;
  }

  draw(pen, spots) {
    const whole = { x: 16, y: 0, w: pen.width - 32, h: pen.height };
    const side = Math.max(Math.min(whole.w * 0.3, whole.h * 0.45), 1);
    pen.box(whole, 12, { fill: NIGHT });
    pen.context.save();
    pen.context.clip();
    this.drawCloud(pen, { ...whole, w: whole.w - side * 0.85 });
    pen.context.restore();
    this.drawSlice(pen, spots, { x: whole.x + whole.w - side - 18, y: whole.h - side - 18, w: side, h: side });
    const lines = [`${this.picture.side.join(" × ")} cells`, "Drag to turn, Shift-drag to move"];
    lines.forEach((line, at) => pen.text(line, whole.x + 16, 22 + 17 * at, { ...LABEL, align: "left", most: whole.w - 32 }));
  }

  drawCloud(pen, area) {
    const { side, points, values, slice_z: z } = this.picture;
    if (!this.camera.subject || String(side) !== this.aimedAt) this.camera.aim(side, points);
    this.aimedAt = String(side);
    const project = this.camera.projection(pen, area);
    const corner = (at, height) => project([CORNERS[at][0] * side[0], CORNERS[at][1] * side[1], height ?? CORNERS[at][2] * side[2]]);
    for (let at = 0; at < 8; at++) {
      for (const axis of [1, 2, 4].filter((bit) => !(at & bit))) pen.line([corner(at), corner(at | axis)], { stroke: "#3a4060" });
    }
    ["x", "y", "z"].forEach((name, axis) => pen.text(name, ...project(side.map((length, at) => (at === axis ? length / 2 : -length / 25))).slice(0, 2), LABEL));
    const sheet = [0, 1, 3, 2, 0].map((at) => corner(at, z + 0.5));
    pen.line(sheet, { fill: "#7f95ff", alpha: 0.08 });
    pen.line(sheet, { stroke: "#7f95ff", alpha: 0.55 });

    const dots = points.map((cell, at) => [...project(this.camera.nearest(cell, side)), this.brightness(values[at])]);
    const [isRound, { context }] = [dots.length <= ROUND_POINTS, pen];
    for (const [x, y, , light] of dots.sort((a, b) => b[2] - a[2])) {
      const [radius, fill] = [Math.max(this.camera.scale * (0.2 + 0.26 * light), isRound ? 2.2 : 1.2), SHADES[Math.round(light * 31)]];
      if (isRound) pen.disc(x, y, radius, { fill, stroke: NIGHT, width: 0.5, alpha: 0.95 });
      else Object.assign(context, { fillStyle: fill, globalAlpha: 0.25 + 0.6 * light }).fillRect(x - radius / 2, y - radius / 2, radius, radius);
    }
  }

  drawSlice(pen, spots, area) {
    const { side, slice, slice_z: z } = this.picture;
    const longest = Math.max(side[0], side[1]);
    const box = { ...area, w: (area.w * side[0]) / longest, h: (area.h * side[1]) / longest };
    pen.image(this.plane, box);
    pen.box(box, 2, { stroke: "#7f95ff", alpha: 0.55 });
    pen.text(`Slice at z = ${z}`, box.x, box.y - 13, { ...LABEL, align: "left" });
    const tip = ([px, py]) => {
      const [across, down] = [Math.min((px - box.x) / box.w, 0.9999), Math.min((py - box.y) / box.h, 0.9999)];
      const energy = slice[Math.floor(down * slice.length)][Math.floor(across * slice[0].length)];
      return `(${Math.floor(across * side[0])} ${Math.floor(down * side[1])} ${z}) energy ${number(energy)}`;
    };
    spots.push({ ...box, tip });
  }

  controls() {
    const { side, slice_z: z } = this.picture;
    if (lens.slice === null && $("slice")) $("slice").value = z;
    const slider = () => h("input", { id: "slice", type: "range", min: 0, max: side[2] - 1, value: z, oninput: ({ target }) => look({ slice: target.valueAsNumber }) });
    const follow = h("button", { title: "Keep the slice where there is most energy", onclick: () => look({ slice: null }) }, "Brightest");
    return [["lattice", side], () => h("label", "Slice", slider(), follow)];
  }

  legend() {
    const scale = h("i.ramp", { style: { "--stops": STOPS.join() } });
    return [this.peak, () => h("span", "Energy in a cell: low ", scale, ` ${number(this.peak)}`)];
  }
}

export function showInstruments(scene) {
  const picture = scene?.picture;
  $("lattice").hidden = !picture;
  if (!picture) return;
  show($("ledger"), picture.ledger, (ledger) => {
    const total = Object.values(ledger).reduce((sum, value) => sum + value, 0);
    const account = ([name, value], at) =>
      h("div.account", { style: { "--colour": PALETTE[at] } }, h("span", name.replace("_", " ")), bar(value / (total || 1)), h("span", number(value)));
    return [Object.entries(ledger).map(account), h("div.account.total", h("span", "energy"), h("span"), h("span", number(total)))];
  });
  const knobs = Object.entries(picture.knobs);
  show($("knobs"), Object.keys(picture.knobs), () => knobs.map(knob));
  for (const [name, { value }] of knobs) {
    const turns = scene.waiting.map((command) => command.match(new RegExp(`^\\(knobs.* :${name} (-?\\d+)`))?.[1]);
    setters.get(name)(value, turns.findLast(Boolean));
  }
}

/** By knob, the function that shows its value, and the one that a waiting command will give it. */
const setters = new Map();

function knob([name, { low, high }]) {
  const [slider, shown] = [h("input", { type: "range", min: low, max: high, ariaLabel: name }), h("span")];
  const turn = field(slider, (value) =>
    ask("command", { text: `(knobs :${name} ${value})` }).catch((error) => {
      answer(error.message, "error");
      throw error;
    }),
  );
  slider.oninput = () => (shown.textContent = slider.value);
  setters.set(name, (value, next) => {
    turn.show(next ?? value);
    shown.textContent = slider.value;
    shown.className = slider.value === String(value) ? "" : "waiting";
  });
  return h("label.knob", h("span", name), slider, shown);
}
