// A chart for each metric, with the cursor at the present. The run before lies behind it in grey.

import { $, h, number, show } from "./dom.js";
import { wish } from "./link.js";
import { PALETTE, Pen } from "./paint.js";

const MARGIN = 4;
let latest = null;
let earlier = null;

const brief = (value) => (Math.abs(value) < 1e4 ? number(value) : value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }));
const endOf = ({ curves, tick }) => Math.max(curves.ticks.at(-1) ?? 0, earlier?.ticks.at(-1) ?? 0, tick, 10);

export function showCharts(scene) {
  if (latest && latest.about.run !== scene.about.run && latest.curves.ticks.length > 1) earlier = latest.curves;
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
  const points = (ticks, heights) => heights.flatMap((value, at) => (value === null ? [] : [place(ticks[at], value)]));
  const [whole, cursor] = [points(latest.curves.ticks, values), place(latest.tick, now)];
  const past = [...whole.filter(([x]) => x < cursor[0]), cursor];
  pen.line([[0, floor], [pen.width, floor]], { stroke: "#e3e1db" });
  pen.line(points(earlier?.ticks, before), { stroke: "#c3c7d0", width: 1.2 });
  pen.line(whole, { stroke: colour, width: 1.2, alpha: 0.3 });
  pen.line([[past[0][0], floor], ...past, [cursor[0], floor]], { fill: colour, alpha: 0.1 });
  pen.line(past, { stroke: colour, width: 1.7 });
  pen.disc(...cursor, 3, { fill: colour });
}
