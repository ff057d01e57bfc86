// What is drawn over the map: the chosen mind's view, route and reservations, links, and events.

import { exit, middle } from "./layout.js";
import { ACCENT, AMBER, INK, WRONG, emoji } from "./paint.js";

export const FOCUS = {
  view: { colour: "#ffe680", words: "in its view" },
  route: { colour: ACCENT, words: "its route" },
  reserved: { colour: "#9c36b5", words: "reserved by it" },
};
const EVENTS = { say: "💬", surprise: "❓", failed: "✖️" };

export function drawView(pen, boxes) {
  const trace = (path) => boxes.forEach(({ x, y, w, h }) => path.rect(x, y, w, h));
  pen.shape(trace, { fill: FOCUS.view.colour, alpha: 0.33 });
}

/** Through the middles of cells. A step that is longer than `longest` wraps round the map, and is not drawn. */
export function drawTrail(pen, boxes, longest) {
  const points = boxes.map(middle);
  points.slice(1).forEach((to, at) => {
    const from = points[at];
    if (Math.hypot(to[0] - from[0], to[1] - from[1]) <= longest) pen.line([from, to], { stroke: FOCUS.route.colour, width: 2.5, dash: [1, 6], alpha: 0.9 });
  });
  if (points.length > 1) pen.disc(...points.at(-1), 4.5, { stroke: FOCUS.route.colour, width: 2, fill: "#fff" });
}

/** From the edge of one card to the edge of the next, so as not to cross what is on them. */
export function drawJourney(pen, boxes) {
  boxes.slice(1).forEach((to, at) => {
    const ends = [exit(boxes[at], middle(to)), exit(to, middle(boxes[at]))];
    pen.line(ends, { stroke: FOCUS.route.colour, width: 2.5 });
    pen.arrowhead(...ends, 11, { fill: FOCUS.route.colour });
  });
}

export function drawReserved(pen, boxes) {
  for (const { x, y, w, h } of boxes) pen.box({ x: x - 2, y: y - 2, w: w + 4, h: h + 4 }, 4, { stroke: FOCUS.reserved.colour, width: 2 });
}

/** The places that a waiting command names. */
export function drawAwaiting(pen, boxes) {
  const trace = (path) => boxes.forEach(({ x, y, w, h }) => path.roundRect(x + 1, y + 1, w - 2, h - 2, 2));
  pen.shape(trace, { fill: ACCENT, alpha: 0.15 });
  pen.shape(trace, { stroke: ACCENT, width: 1.2, dash: [3, 3] });
}

/** `points` gives where each agent is drawn, by its id. */
export function drawLinks(pen, links, points) {
  const drawn = links.filter((pair) => pair.every((id) => points.has(id)));
  const trace = (path) => {
    for (const [from, to] of drawn) {
      path.moveTo(...points.get(from));
      path.lineTo(...points.get(to));
    }
  };
  pen.shape(trace, { stroke: INK, width: drawn.length > 300 ? 0.6 : 1.2, alpha: drawn.length > 300 ? 0.2 : 0.35 });
}

/** A sign over whoever it happened to, which rises and fades over a few ticks. */
export function drawEvents(pen, spots, events, pointOf) {
  for (const { agent, place, event, head, term, age } of events) {
    const point = pointOf(agent, place);
    if (!point) continue;
    const [x, y, alpha] = [point[0], point[1] - 24 - 6 * age, 1 - age / 3.5];
    const sign = EVENTS[event] ?? emoji.get(head) ?? head;
    const box = pen.pill(sign, x, y, { size: 11, most: 90, fill: "#fff", stroke: event === "failed" ? WRONG : AMBER, alpha });
    spots.push({ ...box, tip: () => `${event}: ${term}` });
  }
}
