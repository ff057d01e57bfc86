// How a person, an item and a place are drawn, with as much detail as there is room for.

import { middle, seats } from "./layout.js";
import { choose, lens } from "./link.js";
import { ACCENT, AMBER, FAINT, INK, SOFT, WRONG } from "./paint.js";

// In pixels.
const LEAST_GLYPH = 5;
const LEAST_PLACE_FOR_GLYPHS = 18;
const LEAST_BUBBLE = 13;
const LEAST_PIECE = 10;
const LEAST_COUNTED = 26;
const LEAST_CAPTIONED = 18;
const LARGEST = 36;
const CAPTION = 28;
const LEAST_STEP = 56;

/** The room that a person takes, in sizes. */
const ELBOW_ROOM = 1.35;
const MOST_IN_A_TIP = 16;
const MOST_IN_A_HEAP = 3;

const CHIPS = {
  plain: { fill: "#f8f7f3", stroke: "#e0ddd4", colour: INK },
  right: { fill: "#e0f3e5", colour: "#1d6b37" },
  wrong: { fill: "#fde7e9", stroke: WRONG, width: 1.5, colour: WRONG },
  missed: { stroke: FAINT, dash: [3, 3], colour: SOFT, alpha: 0.7 },
};

export const BUBBLES = { goal: { fill: "#fff", stroke: "#8f96a6" }, leak: { fill: "#fff3d6", stroke: AMBER }, reaction: { fill: "#fde7e9", stroke: WRONG } };

const around = (x, y, size) => ({ x: x - size / 2, y: y - size / 2, w: size, h: size });
const chipText = ({ glyph, label, verdict }) => [verdict === "wrong" && "✕", glyph, label].filter(Boolean).join(" ");

/** Rows of chips from the top of an area, as many as fit. Returns the height that they took. */
export function drawChips(pen, spots, items, area, size) {
  const [gap, pitch] = [size * 0.35, size * 2.05];
  let [x, row] = [0, 0];
  for (const [at, item] of items.entries()) {
    const most = area.w - size * 1.1;
    const width = Math.min(pen.measure(chipText(item), size), most) + size * 1.1;
    if (x && x + width > area.w) {
      if ((row + 2) * pitch > area.h) {
        const rest = () => items.slice(at, at + MOST_IN_A_TIP).map((each) => each.tip).join("\n");
        const more = pen.pill(`+${items.length - at}`, area.x + area.w - size, area.y + (row + 0.5) * pitch, { size, fill: SOFT, colour: "#fff" });
        spots.push({ ...more, tip: rest });
        break;
      }
      [x, row] = [0, row + 1];
    }
    const style = { size, most, ...CHIPS[item.verdict ?? "plain"] };
    spots.push({ ...pen.pill(chipText(item), area.x + x + width / 2, area.y + (row + 0.5) * pitch, style), tip: () => item.tip });
    x += width + gap;
  }
  return items.length ? (row + 1) * pitch : 0;
}

/** Items as bare glyphs, where there is no room for words. */
export function drawGlyphs(pen, items, area, most = 30) {
  const { height, seat } = seats(area, items.length, 1, most);
  const pitch = items.length > 1 ? height * 1.3 : area.w;
  items.forEach(({ glyph, label, verdict }, at) => {
    const [[x, y], alpha] = [seat(at), verdict === "missed" ? 0.22 : 1];
    if (verdict === "wrong" || verdict === "right") pen.disc(x, y, height * 0.5, CHIPS[verdict]);
    if (glyph) pen.glyph(glyph, x, y, height * 0.72, alpha);
    else pen.text(label, x, y, { size: Math.min(height * 0.7, 11), most: pitch, colour: SOFT, alpha: Math.max(alpha, 0.5) });
  });
}

/** Items on a board: they overlap rather than shrink. */
export function drawHeap(pen, items, cell) {
  const shown = items.slice(0, MOST_IN_A_HEAP);
  const [[x, y], size] = [middle(cell), cell.w * (shown.length > 1 ? 0.62 : 0.78)];
  shown.forEach(({ glyph, label }, at) => {
    const shift = ((at - (shown.length - 1) / 2) * cell.w * 0.7) / shown.length;
    if (glyph) pen.glyph(glyph, x + shift, y + shift / 2, size);
    else pen.text(label, x, y + shift, { size: Math.min(size * 0.7, 11), most: cell.w, colour: SOFT });
  });
  const { count } = shown.at(-1) ?? {};
  if (count > 1 && cell.w >= LEAST_COUNTED) pen.text(count, cell.x + cell.w - 2, cell.y + cell.h - 6, { size: 10, weight: 600, align: "right", halo: "#fff" });
}

/** The size of each of a crowd that fills an area. */
export const sizeFor = (crowd, area) => Math.min(seats(area, crowd, 1, Infinity).height / ELBOW_ROOM, LARGEST);

/** Where each of those in one place stands, and how large. A few get room for captions.
 * On a grid, the `usual` size decides between faces and dots for all cells, or a crowd would seem to be of another kind. */
export function seatPeople(people, area, usual) {
  const most = usual ?? LARGEST;
  const roomy = seats(area, people.length, 0.68, most * ELBOW_ROOM + CAPTION);
  const captioned = (roomy.height - CAPTION) / ELBOW_ROOM;
  const hasCaptions = captioned >= LEAST_CAPTIONED && people.some(({ name, step }) => step || name[0] !== "#");
  const { height, pitch, seat } = hasCaptions ? roomy : seats(area, people.length, 1, most * ELBOW_ROOM);
  const size = hasCaptions ? captioned : height / ELBOW_ROOM;
  const isDot = (usual ?? size) < LEAST_GLYPH || area.w < LEAST_PLACE_FOR_GLYPHS;
  return people.map((person, at) => {
    const [x, y] = seat(at);
    return { person, size: size * (person.scale ?? 1), isDot: isDot || !person.glyph, captionWidth: hasCaptions ? pitch - 4 : 0, point: [x, y - (hasCaptions ? CAPTION / 2 - 2 : 0)] };
  });
}

/** As pieces on a board: each as large as its cell, and fanned out if several share it. */
export function standPieces(people, cell) {
  const [[x, y], size] = [middle(cell), Math.max(Math.min(cell.w * 0.85, 2 * LARGEST), LEAST_PIECE)];
  const pitch = Math.min(cell.w * 0.45, cell.w / people.length);
  return people.map((person, at) => ({
    person,
    size: size * (person.scale ?? 1) * (people.length > 1 ? 0.85 : 1),
    isPiece: true,
    nameLine: at,
    point: [x + (at - (people.length - 1) / 2) * pitch, y],
  }));
}

export function drawPerson(pen, spots, { person, size, isDot, isPiece, captionWidth, heading }, [x, y]) {
  const alpha = person.verdict === "missed" ? 0.3 : 1;
  if (person.id === lens.agent) pen.disc(x, y, Math.max(size * 0.74, 7) + (isPiece ? 4 : 0), { fill: "#e9edfc", stroke: ACCENT, width: 2 });
  if (isPiece) pen.disc(x, y, size * 0.64, { fill: "#fff", stroke: person.colour, width: 1.5, alpha });
  if (person.verdict in { wrong: 1, missed: 1 }) pen.disc(x, y, size * 0.72, CHIPS[person.verdict]);
  // A colour that stands for a value must stay, so then a reaction or a leak is only a ring.
  const alarm = person.reaction ? WRONG : person.leak && AMBER;
  const [fill, stroke] = person.hasValue ? [person.colour, size >= LEAST_GLYPH && alarm] : [alarm || person.colour];
  if (person.reaction && !isDot) pen.disc(x, y, Math.max(size * 0.68, 4.5), { fill: WRONG, alpha: size < LEAST_BUBBLE ? 0.8 : 0.3 });
  if (!isDot) pen.glyph(person.glyph, x, y, size, alpha);
  else if (heading) pen.arrowhead([x - heading[0], y - heading[1]], [x + heading[0] * size * 0.6, y + heading[1] * size * 0.6], size * 1.3, { fill });
  else pen.disc(x, y, Math.max(size * 0.6, 1.6), { fill, stroke, width: 1.5, alpha });
  if (person.deed && person.deed !== person.goal?.glyph && !isDot && size >= LEAST_BUBBLE) pen.glyph(person.deed, x + size * 0.55, y + size * 0.35, size * 0.65, alpha);
  if (captionWidth) {
    const style = { most: captionWidth, alpha: Math.max(alpha, 0.6), halo: "#fff" };
    pen.text(person.name, x, y + size * 0.74 + 8, { ...style, weight: 600, size: 12 });
    if (person.step && captionWidth >= LEAST_STEP) pen.text(person.step.slice(1, -1), x, y + size * 0.74 + 21, { ...style, size: 10.5, colour: SOFT });
  }
  const lines = [person.tip, person.goal && `wants: ${person.goal.name}`, person.reaction && `reacting: ${person.reaction.name}`, person.step, person.leak && `leaks: ${person.leak.name}`];
  spots.push({ ...around(x, y, Math.max(size * ELBOW_ROOM, 6)), tip: () => lines.filter(Boolean).join("\n"), click: () => choose(person.id) });
}

/** A goal is a white bubble on the right, and a reaction a red one. A leak, which others can see too, is amber on the left. */
export function drawBubbles(pen, { person, size, isDot, isPiece, nameLine }, [x, y]) {
  if (isDot) return;
  if (person.leak) drawBubble(pen, person.leak, x, y, -1, size, BUBBLES.leak);
  if (person.reaction && size >= LEAST_BUBBLE) drawBubble(pen, person.reaction, x, y, 1, size, BUBBLES.reaction);
  // Words over every piece would hide the board.
  else if (person.goal && size >= LEAST_BUBBLE && (person.goal.glyph || !isPiece)) drawBubble(pen, person.goal, x, y, 1, size, BUBBLES.goal);
  if (isPiece && size >= LEAST_BUBBLE && person.name[0] !== "#") pen.text(person.name, x, y + size * 0.64 + 8 + 12 * nameLine, { size: 11, weight: 600, halo: "#fff" });
}

function drawBubble(pen, { glyph, name }, x, y, side, size, style) {
  const [cx, cy, radius] = [x + side * size * 0.68, y - size * 0.6, Math.max(size * 0.36, 4.5)];
  if (!glyph && size >= LEAST_CAPTIONED) {
    // Above the head, since beside it a word would hide the neighbour.
    const offset = Math.min(pen.measure(name, 10), 60) / 2 + 6;
    return pen.pill(name, x + side * offset, cy - 7, { size: 10, most: 60, ...style });
  }
  pen.disc(cx, cy, radius, style);
  if (glyph) pen.glyph(glyph, cx, cy, radius * 1.25);
  else pen.text(side < 0 ? "!" : [...name][0], cx, cy + 0.5, { size: radius * 1.5, weight: 700, colour: side < 0 ? AMBER : SOFT });
}

/** A gate: green if open, red if shut, and grey if that depends on who comes. As believed, red is wrong. */
export function drawGate(pen, spots, [x, y], { needs, open, really = open }, most = 110) {
  const [isWrong, state] = [really !== open, open === null ? needs : open ? "open" : "shut"];
  const colour = open === null ? SOFT : isWrong || !(open || lens.believed) ? WRONG : "#1d6b37";
  const words = `${isWrong ? "✕ " : ""}${open ? "🔓" : "🔒"}${most < 50 ? "" : ` ${state}`}`;
  const box = pen.pill(words, x, y, { size: 10.5, most: Math.max(most, 30), fill: isWrong ? CHIPS.wrong.fill : "#fff", stroke: colour, colour });
  spots.push({ ...box, tip: () => `The gate needs ${needs}${isWrong ? `\nBelieved ${state}, but really ${really ? "open" : "shut"}` : ""}` });
}
