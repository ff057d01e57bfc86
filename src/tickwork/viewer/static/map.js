// The map: a grid of cells, named places as cards, or both. From afar, a crowd is a density.

import { h, number, swatch, tab } from "./dom.js";
import { BUBBLES, drawBubbles, drawChips, drawGate, drawGlyphs, drawPerson, seatPeople, sizeFor } from "./figures.js";
import { between, boundsOf, exit, layOut, middle, room } from "./layout.js";
import { lens, look } from "./link.js";
import { coloursOf, faceOf, marksOf } from "./marks.js";
import { ACCENT, FAINT, SOFT, WRONG, emoji, ramp, raster, rgb } from "./paint.js";
import { Camera, aspect, repaint } from "./stage.js";

const CARD_SHAPE = 1.45;
const GLIDE_MS = 70;
const MOST_GLIDING = 1200;
/** In pixels: the least cell that shows its items, and the least that words them. */
const ITEM_CELL = 26;
const WORDY_CELL = 130;
const WORDY_CARD = 90;
const DENSITY = ["#ffffff", "#c5e3e4", "#6fb3cf", "#3b5bdb", "#2a1f6b"].map(rgb);

const layersOf = ({ shape: [count, down, across], bytes }) => {
  const all = Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0));
  return Array.from({ length: count }, (_, layer) => all.subarray(layer * down * across, (layer + 1) * down * across));
};

/** Each square takes the mean colour of what is in it, as strongly as its fullest layer. */
function blend(shades, colours, strength) {
  const [layers, parts] = [layersOf(shades), colours.map(rgb)];
  return raster(shades.shape[2], shades.shape[1], (at) => {
    const total = layers.reduce((sum, layer) => sum + layer[at], 0) || 1;
    const mean = [0, 1, 2].map((part) => layers.reduce((sum, layer, index) => sum + layer[at] * parts[index][part], 0) / total);
    return [...mean, strength * Math.max(0, ...layers.map((layer) => layer[at]))];
  });
}

function heat(shades, layer) {
  const values = layersOf(shades)[layer];
  return raster(shades.shape[2], shades.shape[1], (at) => [...ramp(DENSITY, values[at] / 255), 255]);
}

export class MapPane {
  camera = new Camera();
  /** Where each person was last drawn, in the map's own plane. */
  positions = new Map();
  /** A layer that the legend has picked out to be shown alone: `[map, index]`. */
  picked = null;

  update({ picture, agent }) {
    Object.assign(this, { picture, chosen: agent });
    const { grid, places, edges, kinds, things, agents } = picture;
    const plan = JSON.stringify([grid, places, edges, kinds, things]);
    if (plan !== this.plan) this.arrange(plan);
    const worn = [...new Set(agents?.faces)].filter((face) => face >= 0).sort().map((face) => agents.signs[face]);
    // Faces are mostly of one colour, so where facts change them the palette serves better.
    const colours = coloursOf([...[...kinds, ...worn].map((name) => (worn.length ? null : name)), ...things]);
    this.colours = {
      kinds: colours.slice(0, kinds.length),
      worn: new Map(worn.map((name, at) => [name, colours[kinds.length + at]])),
      things: colours.slice(kinds.length + worn.length),
    };
    const { people, items } = marksOf(picture, this.colours, agent?.id);
    this.people = Map.groupBy(people, (person) => person.place);
    this.items = Map.groupBy(items, (item) => item.place);
    this.glides = people.length <= MOST_GLIDING;
    this.ground = null;
  }

  arrange(plan) {
    const { grid: [width, height], places, edges } = this.picture;
    const cells = width * height;
    const named = edges.filter(([a, b]) => a >= cells && b >= cells).map(([a, b]) => [a - cells, b - cells]);
    const points = places.length ? layOut(places.length, named, cells ? Math.min(places.length / 40, 0.6) : aspect(), CARD_SHAPE) : [];
    const [size, unit] = [Math.max(Math.min(room(points, CARD_SHAPE) * 0.74, cells ? 0.28 : 0.7), 0.004), cells ? height * 0.7 : 1];
    const left = cells ? width + size * unit * 0.9 : 0;
    this.cards = points.map(([x, y]) => ({
      x: left + (x - (size * CARD_SHAPE) / 2) * unit,
      y: (y - size / 2) * unit + height * 0.15,
      w: size * CARD_SHAPE * unit,
      h: size * unit,
    }));
    this.field = { x: 0, y: 0, w: width, h: height };
    this.bounds = boundsOf([...this.cards, ...(cells ? [this.field] : [])]);
    Object.assign(this, { plan, cells, picked: null });
    this.camera.mostZoom = Math.max(width / 2, height / 2, 2 / size);
    this.camera.reset();
    this.positions.clear();
  }

  boxOf(place) {
    const [width] = this.picture.grid;
    return this.camera.box(place < this.cells ? { x: place % width, y: Math.floor(place / width), w: 1, h: 1 } : this.cards[place - this.cells]);
  }

  nameOf(place) {
    const [width] = this.picture.grid;
    return place < this.cells ? `p-${place % width}-${Math.floor(place / width)}` : this.picture.places[place - this.cells];
  }

  /** Whether the agents on the grid are shown one by one. */
  get isCloseUp() {
    return !this.picked && Boolean(this.picture.agents || this.picture.believed);
  }

  draw(pen, spots) {
    const [general, seated] = [this.items.get(null) ?? [], []];
    this.hasGeneralFacts ||= general.length > 0;
    this.camera.frame(pen, this.bounds, this.hasGeneralFacts ? 34 : 14);
    if (this.cells) this.drawGrid(pen, spots, seated);
    this.drawPaths(pen, spots);
    this.cards.forEach((_, at) => this.drawCard(pen, spots, this.cells + at, seated));
    const isMoving = this.drawPeople(pen, spots, seated);
    drawChips(pen, spots, general, { x: 16, y: 2, w: pen.width - 32, h: 26 }, 12);
    return isMoving;
  }

  drawGrid(pen, spots, seated) {
    const [field, cell] = [this.camera.box(this.field), this.camera.scale];
    const [left, top, right, bottom] = this.reportWindow(pen);
    const [width] = this.picture.grid;
    pen.box(field, 2, { fill: "#fff", stroke: "#d5d3cc" });
    this.drawGround(pen, field);
    if (cell >= 11) {
      const rule = (from, to) => pen.line([this.camera.point(...from), this.camera.point(...to)], { stroke: "#20242e", alpha: 0.07 });
      for (let x = left; x <= right; x++) rule([x, top], [x, bottom]);
      for (let y = top; y <= bottom; y++) rule([left, y], [right, y]);
    }
    spots.push({ ...field, tip: (pointer) => this.describe(this.cellAt(pointer)) });
    const isShown = (place) => place !== null && place < this.cells && place % width >= left && place % width < right && place >= top * width && place < bottom * width;
    if (this.isCloseUp) this.fillCells(pen, spots, [...new Set([...this.items.keys(), ...this.people.keys()])].filter(isShown), seated);
    const at = this.chosen?.at;
    if (at < this.cells && (!this.isCloseUp || cell < ITEM_CELL)) {
      for (const [stroke, width] of [["#fff", 5], [WRONG, 2]]) pen.disc(...middle(this.boxOf(at)), Math.max(cell, 11), { stroke, width });
    }
  }

  drawGround(pen, field) {
    const { agent_map: agents, stock_map: stocks, kinds, scale, believed } = this.picture;
    const alone = this.picked ?? (!this.isCloseUp && kinds.length === 1 ? ["agent_map", 0] : null);
    const tints = believed ? [] : [() => blend(stocks, this.colours.things, this.camera.scale < ITEM_CELL ? 0.35 : 0.11)];
    const crowd = this.isCloseUp ? [] : [() => blend(agents, this.colours.kinds, 1)];
    const key = JSON.stringify([alone, this.camera.scale < ITEM_CELL]);
    if (this.ground?.key !== key) {
      const layers = alone ? [() => heat(this.picture[alone[0]], alone[1])] : [...tints, ...crowd];
      this.ground = { key, images: layers.map((make) => make()) };
    }
    pen.context.save();
    pen.shape((path) => path.rect(field.x, field.y, field.w, field.h), {});
    pen.context.clip();
    for (const image of this.ground.images) pen.image(image, this.camera.box({ x: 0, y: 0, w: image.width * scale, h: image.height * scale }));
    pen.context.restore();
  }

  /** The cells in view. The server is told, and sends the agents there if they are few enough. */
  reportWindow(pen) {
    const [width, height] = this.picture.grid;
    const [[x0, y0], [x1, y1]] = [this.camera.unpoint(0, 0), this.camera.unpoint(pen.width, pen.height)];
    const within = (value, most) => Math.max(0, Math.min(value, most));
    const window = [within(Math.floor(x0), width), within(Math.floor(y0), height), within(Math.ceil(x1), width), within(Math.ceil(y1), height)];
    if (String(window) !== String(lens.window ?? [0, 0, width, height])) look({ window });
    return window;
  }

  cellAt(pointer) {
    const [x, y] = this.camera.unpoint(...pointer).map((value, axis) => Math.min(Math.floor(value), this.picture.grid[axis] - 1));
    return y * this.picture.grid[0] + x;
  }

  describe(place) {
    return [this.nameOf(place), ...(this.items.get(place) ?? []).slice(0, 12).map((item) => item.tip)].join("\n");
  }

  drawPaths(pen, spots) {
    const { edges, gates } = this.picture;
    const joined = new Set(edges.map(([a, b]) => `${a} ${b}`));
    for (const [a, b, key] of edges) {
      const isMutual = joined.has(`${b} ${a}`);
      if (a === b || (isMutual && a > b && key < 0)) continue;
      const [from, to] = [exit(this.boxOf(a), middle(this.boxOf(b))), exit(this.boxOf(b), middle(this.boxOf(a)))];
      const [gate, width] = [gates[key], edges.length > 200 ? 1 : 4];
      pen.line([from, to], { stroke: "#cfcabd", width, dash: gate?.open === false ? [2, 8] : [] });
      if (!isMutual) pen.arrowhead(from, to, 5 + 2 * width, { fill: "#aaa493" });
      if (gate) drawGate(pen, spots, between(from, to, 0.5), gate.needs, gate.open);
    }
  }

  drawCard(pen, spots, place, seated) {
    const [box, name] = [this.boxOf(place), this.nameOf(place)];
    if (box.x > pen.width || box.y > pen.height || box.x + box.w < 0 || box.y + box.h < 0) return;
    const [radius, isHere] = [Math.min(12, box.h / 4), this.chosen?.at === place];
    pen.box({ ...box, y: box.y + 2 }, radius, { fill: "#20242e", alpha: 0.06 });
    pen.box(box, radius, { fill: "#fff", stroke: isHere ? ACCENT : "#d9d6cd" });
    spots.push({ ...box, tip: () => this.describe(place) });
    const [heading, pad] = box.h > 44 ? [Math.min(30, box.h * 0.27), Math.min(10, box.w * 0.05)] : [0, 1];
    const crowd = this.picture.agent_totals.reduce((sum, totals) => sum + totals[place - this.cells], 0);
    const count = crowd > 9 && !this.picture.believed ? number(crowd) : "";
    if (heading) {
      const [y, size] = [box.y + heading * 0.6, Math.min(14, heading * 0.7)];
      const most = box.w - 2 * pad - pen.measure(count, 12);
      pen.text([emoji.get(name), name].filter(Boolean).join(" "), box.x + pad + 2, y, { size, weight: 600, align: "left", most });
      pen.text(count, box.x + box.w - pad, y, { colour: SOFT, align: "right" });
    }
    if (!this.picture.agents && !this.picture.believed && crowd) {
      const [x, y] = middle(box);
      pen.disc(x, y + heading / 2, (box.h - heading) * 0.45 * Math.sqrt(crowd / this.picture.census.reduce((a, b) => a + b)), { fill: ACCENT, alpha: 0.5 });
    }
    this.fillCard(pen, spots, place, { x: box.x + pad, y: box.y + heading, w: box.w - 2 * pad, h: box.h - heading - pad / 2 }, seated);
  }

  /** Items along the top, and people below them. */
  fillCard(pen, spots, place, area, seated) {
    const [items, people] = [this.items.get(place) ?? [], this.people.get(place) ?? []];
    const top = { ...area, h: items.length && area.h * (people.length ? 0.45 : 0.9) };
    const taken = area.w >= WORDY_CARD ? drawChips(pen, spots, items, top, area.h > 110 ? 13 : 11) : top.h;
    if (area.w < WORDY_CARD) drawGlyphs(pen, items, top);
    seated.push(...seatPeople(people, { ...area, y: area.y + taken, h: area.h - taken }));
  }

  /** Likewise, but all cells are divided alike, and people are of one size in all but the fullest. */
  fillCells(pen, spots, places, seated) {
    const cell = this.camera.scale;
    const hasStrip = cell >= ITEM_CELL && places.some((place) => this.items.has(place));
    const [pad, strip] = [cell >= ITEM_CELL ? cell * 0.05 : 0, hasStrip ? Math.min(cell * 0.26, 26) : 0];
    const crowds = places.map((place) => this.people.get(place)?.length).filter(Boolean).sort((a, b) => a - b);
    const floor = { w: cell - 2 * pad, h: cell - 2 * pad - strip };
    const size = sizeFor(crowds[Math.floor(crowds.length * 0.75)] ?? 1, floor);
    for (const place of places) {
      const [{ x, y }, items, people] = [this.boxOf(place), this.items.get(place) ?? [], this.people.get(place) ?? []];
      const top = { x: x + pad, y: y + pad, w: floor.w, h: people.length && hasStrip ? strip : floor.h };
      if (cell >= WORDY_CELL) drawChips(pen, spots, items, top, 11.5);
      else if (hasStrip || this.picture.believed) drawGlyphs(pen, items, top, Math.max(cell * 0.42, Math.min(cell, 16)));
      seated.push(...seatPeople(people, { ...floor, x: x + pad, y: y + pad + strip }, size));
    }
  }

  /** Each glides from where it was last drawn. Returns whether any is still on its way. */
  drawPeople(pen, spots, seated) {
    const [now, before] = [performance.now(), this.positions];
    const share = this.glides ? 1 - Math.exp(-Math.min(now - (this.drawnAt ?? 0), 50) / GLIDE_MS) : 1;
    let isMoving = false;
    Object.assign(this, { positions: new Map(), drawnAt: now });
    const points = seated.map(({ person, point }) => {
      const from = before.has(person.key) && share < 1 ? this.camera.point(...before.get(person.key)) : point;
      const isNear = Math.hypot(from[0] - point[0], from[1] - point[1]) < 1;
      const next = isNear ? point : between(from, point, share);
      this.positions.set(person.key, this.camera.unpoint(...next));
      isMoving ||= !isNear;
      return next;
    });
    seated.forEach((seat, at) => drawPerson(pen, spots, seat, points[at]));
    seated.forEach((seat, at) => drawBubbles(pen, seat, points[at]));
    return isMoving;
  }

  tools() {
    const name = this.chosen?.activity ? this.chosen.name : null;
    const isBelieved = Boolean(this.picture.believed);
    const offer = { disabled: !name, title: name ? "" : "Choose an agent with a mind" };
    const build = () =>
      h("div.switch", tab("Truth", !isBelieved, () => look({ believed: false })), tab(name ? `What ${name} believes` : "Beliefs", isBelieved, () => look({ believed: true }), offer));
    return [["map", name, isBelieved], build];
  }

  legend() {
    const { kinds, things, census, believed, agent_map: agents, stock_map: stocks, scale } = this.picture;
    if (believed) {
      const keys = [["#9ad3aa", "believed and true"], [WRONG, "believed, but false"], ["none", "true, but not believed", "missed"]];
      return ["beliefs", () => keys.map(([colour, words, kind]) => h("span", swatch(colour, kind), words))];
    }
    const { colours, picked, cells, isCloseUp } = this;
    const layer = (map, index, colour, ...words) => {
      const isPicked = String(picked) === String([map, index]);
      const pick = () => repaint((this.picked = isPicked ? null : [map, index]));
      return cells ? h(isPicked ? "button.chosen" : "button", { onclick: pick, title: "Show its density alone" }, swatch(colour), words) : h("span", words);
    };
    const named = (name) => [emoji.get(name), name].filter(Boolean).join(" ");
    const alone = picked ?? (!isCloseUp && kinds.length === 1 ? ["agent_map", 0] : null);
    const peak = alone && this.picture[alone[0]].peaks[alone[1]];
    const stocked = stocks.peaks.map((most) => most > 0 && cells > 0);
    const bubbles = Object.keys(BUBBLES).filter((name) => this.picture.agents?.[`${name}s`].some((sign) => sign >= 0));
    const build = () => [
      agents.peaks.map((_, at) => census[at] > 0 && layer("agent_map", at, colours.kinds[at], `${faceOf(null, kinds[at], kinds)} ${kinds[at]} ${number(census[at])}`)),
      [...colours.worn].map(([name, colour]) => h("span", swatch(colour), named(name))),
      stocked.map((isStocked, at) => isStocked && layer("stock_map", at, colours.things[at], named(things[at]))),
      bubbles.map((name) => h("span", swatch(BUBBLES[name].fill, name), name)),
      cells > 0 && alone && h("span", "0 ", h("i.ramp"), ` ${number(peak)} in ${scale > 1 ? `${scale} × ${scale} cells` : "a cell"}`),
      cells > 0 && !isCloseUp && !picked && h("span", { style: { color: FAINT } }, "Zoom in to see each agent"),
    ];
    return [[this.plan, census, [...colours.worn], stocked, bubbles, alone, peak, isCloseUp], build];
  }
}
