// The map: a grid of cells, named places as cards, or both. From afar, a crowd is a density.

import { number } from "./dom.js";
import { drawBubbles, drawChips, drawGate, drawGlyphs, drawHeap, drawPerson, seatPeople, sizeFor, standPieces } from "./figures.js";
import { Glides } from "./glide.js";
import { PALE_WARMTH, PICTURED_CELL, SOIL, Tiles, WARMTH, blend, heat } from "./ground.js";
import { between, boundsOf, exit, layOut, middle, room } from "./layout.js";
import { controlsOf, legendOf } from "./legend.js";
import { lens, look } from "./link.js";
import { coloursOf, marksOf, valueColours } from "./marks.js";
import { drawAwaiting, drawEvents, drawJourney, drawLinks, drawReserved, drawTrail, drawView } from "./overlays.js";
import { ACCENT, SOFT, emoji, ramp, rgb } from "./paint.js";
import { Camera, aspect, repaint } from "./stage.js";

const CARD_SHAPE = 1.45;
const MOST_GLIDING = 2500;
/** A thing that lies in no more cells than this is drawn large, over whoever stands there. */
const RARE = 2;
/** In pixels: the least cell that shows its items, and the least that words them. */
const ITEM_CELL = 26;
const WORDY_CELL = 130;
/** In pixels: the least cell whose edges are ruled firmly. */
const ROOMY_CELL = 44;
/** In pixels: the least cell in which no item can be overlooked. */
const PLAIN_CELL = 70;
/** In pixels: a place stays this high, so that who is there shows, until there are more than a few. */
const LEAST_CARD = 12;
const FEW_CARDS = 300;
const WORDY_CARD = 90;
const NAMED_CARD = 26;

const overlap = (a, b) => a.x <= b.x + b.w && b.x <= a.x + a.w && a.y <= b.y + b.h && b.y <= a.y + a.h;

export class MapPane {
  camera = new Camera();
  glides = new Glides();
  /** In continuous space, by id: where each agent last was, and the way that it was going. */
  tracks = new Map();
  /** A layer that the legend has picked out to be shown alone: `[map, index]`. */
  picked = null;

  update({ picture, agent, tick, events }) {
    Object.assign(this, { picture, events, chosen: agent, tiles: picture.tiles && new Tiles(picture.tiles) });
    this.glides.noteTick(tick);
    const { grid, places, edges, kinds, things, agents } = picture;
    const plan = JSON.stringify([grid, places, grid[0] && !places.length ? null : edges]);
    if (plan !== this.plan) this.arrange(plan);
    if (this.picked && this.picked[1] >= picture[this.picked[0]].peaks.length) this.picked = null;
    this.hasFaces = !picture.colour && (!agents?.points || kinds.some((kind) => emoji.has(kind)));
    const worn = [...new Set(agents?.faces)].filter((face) => face >= 0).sort().map((face) => agents.signs[face]);
    // Faces are mostly of one colour, so where facts change them the palette serves better.
    const colours = coloursOf([...[...kinds, ...worn].map((name) => (worn.length ? null : name)), ...things]);
    this.colours = {
      kinds: colours.slice(0, kinds.length),
      worn: new Map(worn.map((name, at) => [name, colours[kinds.length + at]])),
      things: colours.slice(kinds.length + worn.length),
      ofValue: valueColours(picture.colour),
    };
    const { people, items } = marksOf(picture, this.colours, agent?.id, this.hasFaces || Boolean(picture.believed));
    this.people = Map.groupBy(people, (person) => person.place);
    this.items = Map.groupBy(items, (item) => item.place);
    this.tracks = new Map(people.filter(({ point }) => point).map(({ id, point }) => [id, this.trackOf(id, point)]));
    this.ground = null;
  }

  /** The heading is the way of its last move, taken the short way round a wrapped space. */
  trackOf(id, point) {
    const before = this.tracks.get(id) ?? { point };
    const move = this.picture.grid.map((side, axis) => ((point[axis] - before.point[axis] + 1.5 * side) % side) - side / 2);
    const length = Math.hypot(...move);
    return { point, heading: length > 1e-9 ? move.map((part) => part / length) : before.heading };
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
    this.glides.paths.clear();
  }

  boxOf(place) {
    const [width] = this.picture.grid;
    if (place < this.cells) return this.camera.box({ x: place % width, y: Math.floor(place / width), w: 1, h: 1 });
    const box = this.camera.box(this.cards[place - this.cells]);
    const least = Math.min(LEAST_CARD, LEAST_CARD * Math.sqrt(FEW_CARDS / this.cards.length));
    const [[x, y], h] = [middle(box), Math.max(box.h, least)];
    return { x: x - (h * CARD_SHAPE) / 2, y: y - h / 2, w: h * CARD_SHAPE, h };
  }

  nameOf(place) {
    const [width] = this.picture.grid;
    return place < this.cells ? `p-${place % width}-${Math.floor(place / width)}` : this.picture.places[place - this.cells];
  }

  /** Whether the agents on the grid are shown one by one. */
  get isCloseUp() {
    return !this.picked && Boolean(this.picture.agents || this.picture.believed);
  }

  /** In large cells a heat map is paler, so that what stands on it can be made out. */
  get heatStops() {
    if (this.picture.has_terrain) return SOIL;
    return this.cards.length || this.camera.scale >= ITEM_CELL ? PALE_WARMTH : WARMTH;
  }

  get isTiled() {
    return this.picture.has_terrain || this.picture.has_tile_facts;
  }

  /** Whether each cell is large enough to show its emoji. */
  get isPictured() {
    return this.isCloseUp && this.camera.scale >= PICTURED_CELL;
  }

  /** The one layer that is shown as a density in its own right, if any. */
  get loneLayer() {
    const { kinds, heat: field, tiles } = this.picture;
    return this.picked ?? (!this.isCloseUp && kinds.length === 1 && !field && !tiles ? ["agent_map", 0] : null);
  }

  draw(pen, spots) {
    const [general, seated] = [this.items.get(null) ?? [], []];
    this.hasGeneralFacts ||= general.length > 0;
    this.camera.frame(pen, this.bounds, [14, this.hasGeneralFacts ? 34 : 14]);
    if (this.cells) this.drawGrid(pen, spots, seated);
    const gated = this.drawPaths(pen);
    this.cards.forEach((_, at) => this.drawCard(pen, spots, this.cells + at, seated));
    const { focus, awaiting } = this.picture;
    const boxes = (places) => places.filter((place) => place < this.cells + this.cards.length).map((place) => this.boxOf(place));
    if (focus?.route.some((place) => place >= this.cells)) drawJourney(pen, boxes(focus.route));
    else if (focus) drawTrail(pen, boxes(focus.route), Math.max(Math.min(...this.picture.grid) - 1.5, 1.5) * this.camera.scale);
    for (const gate of gated) drawGate(pen, spots, ...gate);
    drawAwaiting(pen, boxes(awaiting));
    const points = this.drawPeople(pen, spots, seated);
    drawReserved(pen, boxes(focus?.reserved ?? []));
    if (!this.picture.believed && !this.picked) {
      this.drawRarities(pen, spots);
      drawEvents(pen, spots, this.events, (agent, place) => points.get(agent) ?? (place === null ? null : boxes([place]).map(middle)[0]));
    }
    drawChips(pen, spots, general, { x: 16, y: 2, w: pen.width - 32, h: 26 }, 12);
    return this.glides.isMoving;
  }

  drawGrid(pen, spots, seated) {
    const [field, cell] = [this.camera.box(this.field), this.camera.scale];
    const [left, top, right, bottom] = this.reportWindow(pen);
    const [width] = this.picture.grid;
    pen.box(field, 2, { fill: "#fff", stroke: "#d5d3cc" });
    this.drawGround(pen, field);
    if (this.picture.focus) drawView(pen, this.picture.focus.view.filter((place) => place < this.cells).map((place) => this.boxOf(place)));
    if (cell >= 11 && !this.picture.is_continuous) {
      const rule = (from, to) => pen.line([this.camera.point(...from), this.camera.point(...to)], { stroke: "#20242e", alpha: cell >= ROOMY_CELL ? 0.13 : 0.07 });
      for (let x = left; x <= right; x++) rule([x, top], [x, bottom]);
      for (let y = top; y <= bottom; y++) rule([left, y], [right, y]);
    }
    spots.push({ ...field, tip: (pointer) => this.describe(this.cellAt(pointer)) });
    const isShown = (place) => place !== null && place < this.cells && place % width >= left && place % width < right && place >= top * width && place < bottom * width;
    if (this.isCloseUp) this.fillCells(pen, spots, [...new Set([...this.items.keys(), ...this.people.keys()])].filter(isShown), seated);
    if (!this.loneLayer) this.tiles?.drawEmoji(pen, this.camera, (x, y) => this.isCloseUp && this.items.has(y * width + x));
    const at = this.chosen?.at;
    if (at < this.cells && (!this.isCloseUp || cell < (this.isTiled ? PICTURED_CELL : ITEM_CELL))) {
      for (const [stroke, width] of [["#fff", 5], [ACCENT, 2]]) pen.disc(...middle(this.boxOf(at)), Math.max(cell, 11), { stroke, width });
    }
  }

  drawGround(pen, field) {
    const { agent_map: agents, stock_map: stocks, heat: warmth, scale, believed } = this.picture;
    const alone = this.loneLayer;
    const isBare = believed || (this.tiles && this.isPictured);
    const tints = isBare ? [] : [() => blend(stocks, this.colours.things, this.camera.scale < ITEM_CELL ? 0.35 : 0.11)];
    const crowd = this.isCloseUp ? [] : [() => blend(agents, this.colours.kinds, 1)];
    const key = JSON.stringify([alone, isBare, this.camera.scale < ITEM_CELL]);
    if (this.ground?.key !== key) {
      const layers = alone ? [() => heat(this.picture[alone[0]], alone[1])] : [...tints, ...crowd];
      this.ground = { key, images: layers.map((make) => make()), heat: warmth && !alone && heat(warmth, 0, this.heatStops) };
    }
    pen.context.save();
    pen.shape((path) => path.rect(field.x, field.y, field.w, field.h), {});
    pen.context.clip();
    const warmed = warmth && { x: warmth.left, y: warmth.top, w: warmth.shape[2] * warmth.scale, h: warmth.shape[1] * warmth.scale };
    if (this.ground.heat) pen.image(this.ground.heat, this.camera.box(warmed));
    if (!alone) this.tiles?.drawTints(pen, this.camera);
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
    const [width] = this.picture.grid;
    const ground = place < this.cells ? (this.tiles?.at(place % width, Math.floor(place / width)) ?? []) : [];
    return [this.nameOf(place), ...ground, ...(this.items.get(place) ?? []).slice(0, 12).map((item) => item.tip)].join("\n");
  }

  /** Returns the gates on them, which are drawn later so that no route hides one. */
  drawPaths(pen) {
    const [{ edges, gates }, gated] = [this.picture, []];
    const joined = new Set(edges.map(([a, b]) => `${a} ${b}`));
    for (const [a, b, key] of edges) {
      const isMutual = joined.has(`${b} ${a}`);
      if (a === b || (isMutual && a > b && key < 0)) continue;
      const [from, to] = [exit(this.boxOf(a), middle(this.boxOf(b))), exit(this.boxOf(b), middle(this.boxOf(a)))];
      const [gate, width] = [gates[key], edges.length > 200 ? 1 : 4];
      pen.line([from, to], { stroke: "#cfcabd", width, dash: gate?.open === false ? [2, 8] : [] });
      if (!isMutual) pen.arrowhead(from, to, 5 + 2 * width, { fill: "#aaa493" });
      if (gate) gated.push([between(from, to, 0.5), gate, Math.min(Math.hypot(to[0] - from[0], to[1] - from[1]), 110)]);
    }
    return gated;
  }

  drawCard(pen, spots, place, seated) {
    const [box, name] = [this.boxOf(place), this.nameOf(place)];
    if (box.x > pen.width || box.y > pen.height || box.x + box.w < 0 || box.y + box.h < 0) return;
    const [radius, isHere] = [Math.min(12, box.h / 4), this.chosen?.at === place];
    pen.box({ ...box, y: box.y + 2 }, radius, { fill: "#20242e", alpha: 0.06 });
    const { heat: warmth, focus } = this.picture;
    const ground = warmth ? `rgb(${ramp(this.heatStops.map(rgb), warmth.places[place - this.cells])})` : focus?.view.includes(place) ? "#fffbe6" : "#fff";
    pen.box(box, radius, { fill: ground, stroke: isHere ? ACCENT : "#d9d6cd" });
    spots.push({ ...box, tip: () => this.describe(place) });
    const [heading, pad] = box.h > 44 ? [Math.min(30, box.h * 0.27), Math.min(10, box.w * 0.05)] : [0, 1];
    const crowd = this.picture.agent_totals.reduce((sum, totals) => sum + totals[place - this.cells], 0);
    const count = crowd > 9 && !this.picture.believed ? number(crowd) : "";
    if (heading) {
      const [y, size] = [box.y + heading * 0.6, Math.min(14, heading * 0.7)];
      const most = box.w - 2 * pad - pen.measure(count, 12);
      pen.text([emoji.get(name), name].filter(Boolean).join(" "), box.x + pad + 2, y, { size, weight: 600, align: "left", most });
      pen.text(count, box.x + box.w - pad, y, { colour: SOFT, align: "right" });
    } else if (box.w >= NAMED_CARD) {
      pen.text(name, box.x + box.w / 2, box.y - 6, { size: 10, colour: SOFT, halo: "#f4f2ed", most: box.w * 1.3 });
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
    const crowds = places.map((place) => this.people.get(place)?.length).filter(Boolean).sort((a, b) => a - b);
    const usual = crowds[Math.floor(crowds.length * 0.75)] ?? 1;
    // On a tile map whose people mostly stand alone, each is a piece that fills its cell, as in a board game.
    const isBoard = this.isTiled && usual <= 2 && this.hasFaces && cell >= PICTURED_CELL;
    const isDivided = cell >= ITEM_CELL && !isBoard;
    const hasStrip = isDivided && places.some((place) => this.items.has(place));
    const [pad, strip] = [isDivided ? cell * 0.06 : 0, hasStrip ? Math.min(cell * 0.26, 26) : 0];
    const floor = { w: cell - 2 * pad, h: cell - 2 * pad - strip };
    const size = sizeFor(usual, floor);
    for (const place of places) {
      const [{ x, y }, items, people] = [this.boxOf(place), this.items.get(place) ?? [], this.people.get(place) ?? []];
      const top = { x: x + pad, y: y + pad, w: floor.w, h: people.length && hasStrip ? strip : floor.h };
      if (cell >= WORDY_CELL) drawChips(pen, spots, items, top, 11.5);
      else if (isBoard && !this.picture.believed) drawHeap(pen, items, top);
      else if (hasStrip || this.picture.believed || (this.tiles && cell >= PICTURED_CELL)) drawGlyphs(pen, items, top, Math.max(cell * 0.42, Math.min(cell, 16)));
      if (people[0]?.point) seated.push(...people.map((person) => this.inTheOpen(person)));
      else if (isBoard) seated.push(...standPieces(people, this.boxOf(place)));
      else seated.push(...seatPeople(people, { ...floor, x: x + pad, y: y + pad + strip }, size));
    }
  }

  inTheOpen(person) {
    const size = Math.min((person.glyph ? 14 : 7) * Math.sqrt(this.camera.zoom), 36) * person.scale;
    return { person, size, isDot: !person.glyph, point: this.camera.point(...person.point), heading: this.tracks.get(person.id).heading };
  }

  /** Returns where each was drawn, by id. */
  drawPeople(pen, spots, seated) {
    const gliding = seated.length <= MOST_GLIDING ? seated : [];
    const longest = this.cells && !this.cards.length ? Math.max(Math.min(...this.picture.grid) / 2, 1.5) : Infinity;
    const glided = this.glides.advance(gliding.map(({ person, point }) => [person.key, this.camera.unpoint(...point)]), longest);
    const points = seated.map(({ point }, at) => (glided[at] ? this.camera.point(...glided[at]) : point));
    const byId = new Map(seated.map(({ person }, at) => [person.id, points[at]]));
    this.figures = seated.map(({ person, size }, at) => ({ id: person.id, x: points[at][0] - size * 0.7, y: points[at][1] - size * 0.7, w: 1.4 * size, h: 1.4 * size }));
    drawLinks(pen, this.picture.links, byId);
    seated.forEach((seat, at) => drawPerson(pen, spots, seat, points[at]));
    seated.forEach((seat, at) => drawBubbles(pen, seat, points[at]));
    return byId;
  }

  /** A thing that is nearly nowhere else, such as the one wolf, would be lost in a crowd. */
  drawRarities(pen, spots) {
    if (this.isCloseUp && (this.camera.scale >= PLAIN_CELL || (this.isTiled && this.isPictured))) return;
    const stocks = [...this.items.values()].flat().filter(({ place, thing, glyph }) => glyph && thing !== undefined && place < this.cells);
    for (const alike of Map.groupBy(stocks, (item) => item.thing).values()) {
      for (const { place, glyph, tip } of alike.length <= RARE ? alike : []) {
        if (this.camera.scale >= ITEM_CELL && (this.people.get(place)?.length ?? 0) < 3) continue;
        // On the cell's top edge, so that what those in it do can still be seen.
        const [box, size] = [this.boxOf(place), Math.max(15, Math.min(this.camera.scale * 0.45, 32))];
        const [x, y] = [box.x + box.w / 2, box.y + (box.h >= ITEM_CELL ? 0 : box.h / 2)];
        pen.disc(x, y, size * 0.7, { fill: "#fff", stroke: SOFT, alpha: 0.92 });
        pen.glyph(glyph, x, y, size);
        spots.push({ x: x - size / 2, y: y - size / 2, w: size, h: size, tip: () => tip });
      }
    }
  }

  pick(layer) {
    this.picked = layer;
    repaint();
  }

  /** The cells that a box on the screen touches, as left, top, right and bottom. */
  cellsUnder({ x, y, w, h }) {
    const corners = [...this.camera.unpoint(x, y).map(Math.floor), ...this.camera.unpoint(x + w, y + h).map((edge) => Math.floor(edge) + 1)];
    return corners.map((edge, at) => Math.max(0, Math.min(edge, this.picture.grid[at % 2])));
  }

  targetsIn(box, target) {
    if (target === "agent") return this.figures.filter((figure) => overlap(figure, box)).map((figure) => `#${figure.id}`);
    const [left, top, right, bottom] = this.cellsUnder(box);
    const cells = Array.from({ length: (right - left) * (bottom - top) }, (_, at) => `p-${left + (at % (right - left))}-${top + Math.floor(at / (right - left))}`);
    return [...cells, ...this.picture.places.filter((_, at) => overlap(this.boxOf(this.cells + at), box))];
  }

  brush(pen, box) {
    const [left, top, right, bottom] = this.cellsUnder(box);
    const area = right > left && bottom > top ? this.camera.box({ x: left, y: top, w: right - left, h: bottom - top }) : box;
    pen.box(area, 2, { fill: ACCENT, alpha: 0.15 });
    pen.box(area, 2, { stroke: ACCENT, width: 1.5 });
  }

  controls() {
    return controlsOf(this);
  }

  legend() {
    return legendOf(this);
  }
}
