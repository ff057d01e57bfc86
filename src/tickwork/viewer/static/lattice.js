// The lattice: its energy as a cloud that turns, one slice of it, its ledger and its knobs.

import { $, bar, h, number, show } from "./dom.js";
import { ask, lens, look } from "./link.js";
import { PALETTE, ramp, raster, rgb } from "./paint.js";
import { Camera } from "./stage.js";

const NIGHT = "#12141f";
const STOPS = ["#3f4fc9", "#9b4fd1", "#ee5f8b", "#ffa94d", "#fff6c2"];
const GLOW = STOPS.map(rgb);
const SHADES = Array.from({ length: 32 }, (_, at) => `rgb(${ramp(GLOW, at / 31)})`);
const LABEL = { colour: "#8d94b0", size: 12 };
const CORNERS = Array.from({ length: 8 }, (_, at) => [at & 1, (at >> 1) & 1, at >> 2]);
const ROUND_POINTS = 3000;

class Orbit extends Camera {
  reset() {
    super.reset();
    [this.yaw, this.pitch] = [0.6, 0.42];
  }

  drag(dx, dy) {
    this.yaw += dx / 150;
    this.pitch = Math.max(-1.55, Math.min(this.pitch + dy / 150, 1.55));
  }

  /** From cells to x, y and depth on the screen, with z upwards. */
  projection(area, side) {
    const [cy, sy, cp, sp] = [Math.cos(this.yaw), Math.sin(this.yaw), Math.cos(this.pitch), Math.sin(this.pitch)];
    const reach = Math.hypot(...side);
    this.scale = (this.zoom * Math.min(area.w, area.h) * 0.94) / reach;
    return (cell) => {
      const [x, y, z] = cell.map((value, axis) => value - side[axis] / 2);
      const [across, away] = [x * cy - y * sy, x * sy + y * cy];
      const depth = away * cp - z * sp;
      const near = this.scale / (1 + (0.3 * depth) / reach);
      return [area.x + area.w / 2 + across * near, area.y + area.h / 2 - (z * cp + away * sp) * near, depth];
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
    pen.text(`${this.picture.side.join(" × ")} cells. Drag to turn.`, whole.x + 16, 22, { ...LABEL, align: "left" });
  }

  drawCloud(pen, area) {
    const { side, points, values, slice_z: z } = this.picture;
    const project = this.camera.projection(area, side);
    const corner = (at, height) => project([CORNERS[at][0] * side[0], CORNERS[at][1] * side[1], height ?? CORNERS[at][2] * side[2]]);
    for (let at = 0; at < 8; at++) {
      for (const axis of [1, 2, 4].filter((bit) => !(at & bit))) pen.line([corner(at), corner(at | axis)], { stroke: "#3a4060" });
    }
    ["x", "y", "z"].forEach((name, axis) => pen.text(name, ...project(side.map((length, at) => (at === axis ? length / 2 : -length / 25))).slice(0, 2), LABEL));
    const sheet = [0, 1, 3, 2, 0].map((at) => corner(at, z + 0.5));
    pen.line(sheet, { fill: "#7f95ff", alpha: 0.08 });
    pen.line(sheet, { stroke: "#7f95ff", alpha: 0.55 });

    const dots = points.map((cell, at) => [...project(cell.map((value) => value + 0.5)), this.brightness(values[at])]);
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

  tools() {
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

export function showInstruments(picture) {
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
  knobs.forEach(([, { value }], at) => {
    const [, slider, shown] = $("knobs").children[at].children;
    // A turn stays where the hand left it until the tick that applies it.
    if (slider.dataset.applied !== String(value)) slider.dataset.applied = slider.value = shown.textContent = value;
  });
}

function knob([name, { low, high }]) {
  const [slider, shown] = [h("input", { type: "range", min: low, max: high, ariaLabel: name }), h("span")];
  slider.oninput = () => (shown.textContent = slider.value);
  slider.onchange = () => ask("command", { text: `(knobs :${name} ${slider.value})` });
  return h("label.knob", h("span", name), slider, shown);
}
