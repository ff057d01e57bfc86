// A chart for each metric, with the cursor at the present. The run before lies behind it in grey.

import { $, h, number, show } from "./dom.js";
import { recall, remember, wish } from "./link.js";
import { PALETTE, Pen } from "./paint.js";

const MARGIN = 4;
let latest = null;
let earlier = recall("earlier");

const brief = (value) => (Math.abs(value) < 1e4 ? number(value) : value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }));
const endOf = ({ curves, tick }) => Math.max(curves.ticks.at(-1) ?? 0, earlier?.ticks.at(-1) ?? 0, tick, 10);

export function showCharts(scene) {
  if (latest && latest.about.run !== scene.about.run && latest.curves.ticks.length > 1) remember("earlier", (earlier = latest.curves));
  latest = scene;
  const { series } = scene.curves;
  $("metrics").hidden = !series.length;
  show($("charts"), series.map((each) => each.name), (names) => names.map(figure));
  [...$("charts").children].forEach((element, at) => series[at] && draw(element, series[at], PALETTE[at % PALETTE.length]));
}

function figure(name) {
  const seek = ({ offsetX, target }) => {
    const share = (offsetX - MARGIN) / (target.clientWidth - 2 * MARGIN);
    wish({ seek: Math.round(Math.max(0, Math.min(share, 1)) * endOf(latest)) });
  };
  const plot = h("canvas", { onclick: seek, title: "Click to go to that tick" });
  return h("figure.chart", h("figcaption.row", h("span", name), h("b")), plot, h("div.axis"));
}

function draw(element, { name, now, values }, colour) {
  const before = earlier?.series.find((each) => each.name === name)?.values ?? [];
  const all = [...values, ...before, now].filter((value) => value !== null);
  const [low, high] = [Math.min(...all), Math.max(...all)];
  element.querySelector("b").textContent = number(now);
  element.classList.toggle("flat", !(low < high));
  if (!(low < high)) return;

  show(element.querySelector(".axis"), [high, low], (ends) => ends.map((value) => h("span", brief(value))));
  const pen = new Pen(element.querySelector("canvas"));
  const [end, floor] = [endOf(latest), pen.height - MARGIN];
  const place = (tick, value) => [
    MARGIN + (tick / end) * (pen.width - 2 * MARGIN),
    floor - ((value - low) / (high - low)) * (floor - MARGIN),
  ];
  // A line breaks at a tick that has not been run here, or whose metric had no value.
  const stretches = (samples) => {
    const all = [[]];
    for (const [tick, value] of samples) value === null ? all.push([]) : all.at(-1).push(place(tick, value));
    return all.filter((points) => points.length);
  };
  const samples = values.map((value, at) => [latest.curves.ticks[at], value]);
  pen.line([[0, floor], [pen.width, floor]], { stroke: "#e3e1db" });
  for (const points of stretches(before.map((value, at) => [earlier.ticks[at], value]))) pen.line(points, { stroke: "#c3c7d0", width: 1.2 });
  for (const points of stretches(samples)) pen.line(points, { stroke: colour, width: 1.2, alpha: 0.3 });
  for (const points of stretches([...samples.filter(([tick]) => tick < latest.tick), [latest.tick, now]])) {
    pen.line([[points[0][0], floor], ...points, [points.at(-1)[0], floor]], { fill: colour, alpha: 0.1 });
    pen.line(points, { stroke: colour, width: 1.7 });
  }
  if (now !== null) pen.disc(...place(latest.tick, now), 3, { fill: colour });
}
