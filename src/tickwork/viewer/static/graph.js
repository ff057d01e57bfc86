// A flow as a graph: nodes with their values, gates, who reaches and taps what, and what is in transit.

import { h, number, swatch } from "./dom.js";
import { drawGate } from "./figures.js";
import { between, boundsOf, exit, layOut, middle, room } from "./layout.js";
import { choose } from "./link.js";
import { ACCENT, AMBER, PALETTE, SOFT, WRONG, emoji } from "./paint.js";
import { Camera, aspect } from "./stage.js";

const SHAPE = 2.3;
const TALLEST = 58;
/** In pixels: the least node that has words in it. */
const WORDY = 26;
const PLAIN_EDGE = "#aaa493";
const MOST_KEYS = 8;

export class GraphPane {
  camera = new Camera();

  update({ picture, tick, agent }) {
    Object.assign(this, { picture, tick, chosen: agent?.name });
    const { nodes, edges, reach } = picture;
    const links = edges.map(({ source, target }) => [source, target]);
    const plan = JSON.stringify([nodes.map(({ x, y }) => [x, y]), links]);
    if (plan !== this.plan && nodes.length) {
      const isPlaced = nodes.every((node) => "x" in node);
      this.points = isPlaced ? nodes.map(({ x, y }) => [x / 4, y / 4]) : layOut(nodes.length, links, aspect(), SHAPE);
      this.size = Math.max(Math.min(room(this.points, SHAPE) * 0.6, 0.2), 0.012);
      this.plan = plan;
    }
    this.kinds = [...new Set(edges.map((edge) => edge.kind))].filter(Boolean).sort();
    this.reachers = Object.entries(reach).filter(([, reached]) => reached.length).slice(0, MOST_KEYS);
  }

  draw(pen, spots) {
    const { nodes, edges, transit, arrived = [] } = this.picture;
    if (!nodes.length) return pen.text("There is nothing here yet.", pen.width / 2, pen.height / 2, { colour: SOFT });
    const around = ([x, y], tall) => ({ x: x - (tall * SHAPE) / 2, y: y - tall / 2, w: tall * SHAPE, h: tall });
    this.camera.frame(pen, boundsOf(this.points.map((point) => around(point, this.size))), [Math.min(44, pen.width / 20), 44]);
    const tall = Math.min(this.size * this.camera.scale, TALLEST);
    this.boxes = this.points.map((point) => around(this.camera.point(...point), tall));
    const bundles = Map.groupBy(edges, ({ source, target }) => String([source, target].sort()));
    for (const bundle of bundles.values()) this.drawBundle(pen, spots, bundle, tall >= WORDY);
    const most = Math.max(...nodes.map((node) => Math.abs(node.value))) || 1;
    for (const load of Map.groupBy([...arrived, ...transit], ({ source, target }) => `${source} ${target}`).values()) {
      this.drawTransit(pen, spots, load, tall >= WORDY);
    }
    nodes.forEach((node, at) => this.drawNode(pen, spots, node, at, Math.abs(node.value) / most));
  }

  ends(source, target) {
    const [a, b] = [this.boxes[source], this.boxes[target]];
    return [exit(a, middle(b)), exit(b, middle(a))];
  }

  /** All the edges between two nodes: a line for each kind, side by side. */
  drawBundle(pen, spots, bundle, isWordy) {
    const [low, high] = [bundle[0].source, bundle[0].target];
    if (low === high) return;
    const [start, end] = this.ends(low, high);
    const length = Math.hypot(end[0] - start[0], end[1] - start[1]) || 1;
    const strands = [...Map.groupBy(bundle, (edge) => edge.kind)];
    strands.forEach(([kind, edges], at) => {
      const aside = ((at - (strands.length - 1) / 2) * 8) / length;
      const [from, to] = [start, end].map(([x, y]) => [x - (end[1] - start[1]) * aside, y + (end[0] - start[0]) * aside]);
      const colour = kind ? PALETTE[this.kinds.indexOf(kind) % PALETTE.length] : PLAIN_EDGE;
      const used = edges.filter((edge) => !edge.unused);
      pen.line([from, to], { stroke: colour, width: isWordy ? 2 : 1, alpha: isWordy && used.length ? 0.6 : 0.3, dash: used.length ? [] : [2, 6] });
      for (const { source } of isWordy ? used : []) pen.arrowhead(...(source === low ? [from, to] : [to, from]), 10, { fill: colour });
    });
    const gates = [...new Set(bundle.map((edge) => edge.gate))].filter(Boolean);
    if (gates.length && isWordy) drawGate(pen, spots, between(start, end, 0.5), { needs: gates.join(", "), open: null }, Math.min(length - 24, 110));
  }

  drawNode(pen, spots, { name, value, exposure, notes = [], alarm, agent }, at, share) {
    const { unit, taps, reach } = this.picture;
    const box = this.boxes[at];
    const [x, y] = middle(box);
    const tappers = taps.filter((tap) => tap.node === at).map((tap) => tap.who);
    const amount = `${unit} ${number(value)}${exposure ? `, exposure ${number(exposure)}` : ""}`;
    const rings = this.reachers.flatMap(([, reached], who) => (reached.includes(at) ? [PALETTE[who]] : []));
    const gap = Math.min(4, box.h / 8);
    rings.forEach((stroke, ring) => {
      const by = gap * (ring + 1);
      pen.box({ x: box.x - by, y: box.y - by, w: box.w + 2 * by, h: box.h + 2 * by }, 9 + by, { stroke, width: gap * 0.6 });
    });
    if (name === this.chosen) pen.box({ x: box.x - 6, y: box.y - 6, w: box.w + 12, h: box.h + 12 }, 13, { fill: "#e9edfc", stroke: ACCENT, width: 2 });
    pen.box(box, 9, { fill: "#fff", stroke: alarm ? WRONG : box.h >= WORDY ? "#d0cdc3" : SOFT, width: alarm ? 2.5 : 1 });
    if (alarm) pen.pill(`🚨 ${alarm}`, x, box.y - 14, { size: 11, fill: "#fde7e9", stroke: WRONG, colour: WRONG });
    if (box.h >= WORDY) notes.forEach((note, line) => pen.text(note, x, box.y + box.h + 12 + 15 * line, { size: 11.5, colour: SOFT, halo: "#f4f2ed", most: 1.5 * box.w }));
    pen.box(box, 9, { fill: "#e8a013", alpha: (box.h >= WORDY ? 0.16 : 0.9) * share });
    if (box.h >= WORDY) {
      const [size, most] = [Math.min(13.5, box.h * 0.34), box.w - 8];
      pen.text([emoji.get(name), name].filter(Boolean).join(" "), x, y - size * 0.6, { size, weight: 600, most });
      pen.text(pen.measure(amount, size * 0.86) > most ? number(value) : amount, x, y + size * 0.72, { size: size * 0.86, colour: SOFT, most });
    }
    if (tappers.length) {
      const words = box.h >= WORDY ? `👁 ${tappers.join(", ")}` : "👁";
      pen.pill(words, x, box.y + box.h + 13 + gap * rings.length, { size: 10.5, most: box.w, fill: "#f6e8fa", colour: "#7c2892" });
    }
    const reachers = () => Object.keys(reach).filter((who) => reach[who].includes(at)).slice(0, 12);
    const listed = (words, names) => names.length && `${words} ${names.join(", ")}`;
    spots.push({ ...box, click: agent === undefined ? null : () => choose(agent), tip: () => [name, amount, ...notes, listed("reached by", reachers()), listed("tapped by", tappers)].filter(Boolean).join("\n") });
  }

  /** All that is on one link. It draws nearer its target as the first of it falls due. */
  drawTransit(pen, spots, load, isWordy) {
    const { source, target, label, due, forged } = load.reduce((first, each) => (each.due < first.due ? each : first));
    const box = this.boxes[source];
    const share = 0.35 + 0.25 / Math.max(due - this.tick, 1);
    const [x, y] = source === target ? [box.x + box.w / 2, box.y - 14] : between(...this.ends(source, target), share);
    if (!isWordy) return pen.disc(x, y, 2.5, { fill: AMBER });
    if (source !== target) {
      pen.line(this.ends(source, target), { stroke: AMBER, width: 2, dash: [2, 6] });
      pen.arrowhead(...this.ends(source, target), 10, { fill: AMBER });
    }
    const words = `${forged ? `🎭 as ${forged}: ` : ""}${label}${due <= this.tick ? " ✓" : ""}${load.length > 1 ? ` +${load.length - 1}` : ""}`;
    const [from, to] = source === target ? [[0, 0], [200, 0]] : this.ends(source, target);
    // A label that lies along a short link would cover the nodes at its ends.
    const most = Math.abs(to[1] - from[1]) > 50 ? 190 : Math.max(Math.abs(to[0] - from[0]) - 20, 16);
    const tip = () => load.slice(0, 12).map((each) => `${each.label}${each.forged ? `, forged in the name of ${each.forged}` : ""}, ${each.due > this.tick ? "due" : "arrived"} at tick ${number(each.due)}`).join("\n");
    spots.push({ ...pen.pill(words, x, y, { size: 10.5, most, fill: "#fff3d6", stroke: forged ? WRONG : AMBER }), tip });
  }

  controls() {
    const { nodes, node_count: count } = this.picture;
    const words = count > nodes.length ? `${number(nodes.length)} of ${number(count)} nodes` : "";
    return [words, () => h("span.soft", words)];
  }

  legend() {
    const { taps, transit } = this.picture;
    const keys = [
      ...this.kinds.slice(0, MOST_KEYS).map((kind, at) => [PALETTE[at], kind]),
      ...this.reachers.map(([who], at) => [PALETTE[at], `in reach of ${who}`]),
      ...(taps.length ? [["#c48ad3", "tapped"]] : []),
      [AMBER, transit.length ? `${number(transit.length)} in transit` : "nothing in transit"],
    ];
    return [keys, () => keys.map(([colour, words]) => h("span", swatch(colour), words))];
  }
}
