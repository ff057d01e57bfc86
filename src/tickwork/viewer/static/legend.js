// The key under the map, and the switch above it between truth and belief.

import { h, number, swatch, tab } from "./dom.js";
import { BUBBLES } from "./figures.js";
import { BLOCKED_COLOUR } from "./ground.js";
import { look } from "./link.js";
import { VALUE_STOPS, faceOf } from "./marks.js";
import { FOCUS } from "./overlays.js";
import { WRONG, emoji } from "./paint.js";

const MOST_KEYED_VALUES = 4;

const named = (name) => [emoji.get(name), name].filter(Boolean).join(" ");
const key = (colour, words, kind) => h("span", colour && swatch(colour, kind), words);
const scale = ({ name, low, high }, stops) => h("span", `${name} ${number(low)} `, h("i.ramp", { style: { "--stops": stops.join() } }), ` ${number(high)}`);

export function controlsOf({ chosen, picture: { believed, choices } }) {
  const name = chosen?.activity ? chosen.name : null;
  const offer = { disabled: !name, title: name ? "" : "Choose an agent with a mind" };
  const build = () =>
    choices.has_minds &&
    h("div.switch", tab("Truth", !believed, () => look({ believed: false })), tab(name ? `What ${name} believes` : "Beliefs", Boolean(believed), () => look({ believed: true }), offer));
  return [["map", name, Boolean(believed), choices.has_minds], build];
}

/** A key for each value if they are named or few, and otherwise a scale. */
function valueKeys(colour, ofValue) {
  const { name, low, counts, labels, has_bar_each: hasBarEach } = colour;
  if (!labels && !(hasBarEach && counts.length <= MOST_KEYED_VALUES)) return scale(colour, VALUE_STOPS);
  return counts.map((_, at) => key(ofValue(low + at), `${at ? "" : `${name}: `}${labels?.[at] ?? low + at}`));
}

export function legendOf(pane) {
  const { picture, colours, picked, cells, isCloseUp, tiles } = pane;
  const { kinds, census, believed, agent_map: crowds, stock_map: stocks, scale: side, colour, heat, focus, left_out: leftOut } = picture;
  const marked = Object.keys(FOCUS).filter((name) => focus?.[name].length);
  const focusKeys = () => marked.map((name) => key(FOCUS[name].colour, FOCUS[name].words));
  const omission = () => leftOut.length > 0 && h("span.error", `Too many to draw: ${leftOut.join(", ")}${cells ? ". Zoom in" : ""}`);
  if (believed) {
    const keys = [["#9ad3aa", "believed and true"], [WRONG, "believed, but false"], ["none", "true, but not believed", "missed"]];
    return [["beliefs", marked, leftOut], () => [keys.map((each) => key(...each)), focusKeys(), omission()]];
  }
  const layer = (map, index, hue, words) => {
    const isPicked = String(picked) === String([map, index]);
    const title = isPicked ? "Show everything again" : "Show its density alone";
    const canPick = cells > 0 && index < picture[map].peaks.length;
    return canPick ? h(isPicked ? "button.chosen" : "button", { onclick: () => pane.pick(isPicked ? null : [map, index]), title }, hue && swatch(hue), words) : h("span", words);
  };
  const isListed = (map, at, count) => count > 0 || String(picked) === String([map, at]);
  const [alone, names] = [pane.loneLayer, isCloseUp ? kinds : crowds.names];
  const counts = isCloseUp ? census : crowds.totals;
  const peak = alone && picture[alone[0]].peaks[alone[1]];
  const stocked = stocks.peaks.map((most, at) => cells > 0 && isListed("stock_map", at, most));
  const bubbles = Object.keys(BUBBLES).filter((name) => picture.agents?.[`${name}s`].some((sign) => sign >= 0));
  const ground = tiles?.namesIn(tiles.present) ?? [];
  // A colour needs no key while its emoji is what the map shows.
  const isPictured = Boolean(tiles) && pane.isPictured;
  const hueFor = (name, hue) => !(isPictured && emoji.has(name)) && hue;
  const ranges = [colour, heat].map((each) => each && [each.name, each.low, each.high, each.labels]);
  const build = () => [
    names.map((name, at) => isListed("agent_map", at, counts[at]) && layer("agent_map", at, !colour && hueFor(name, colours.kinds[at]), `${pane.hasFaces ? faceOf(null, name, kinds) : ""} ${name} ${number(counts[at])}`)),
    colour && valueKeys(colour, colours.ofValue),
    [...colours.worn].map(([name, hue]) => key(hue, named(name))),
    stocked.map((isStocked, at) => isStocked && layer("stock_map", at, hueFor(stocks.names[at], colours.things[at]), named(stocks.names[at]))),
    ground.map((name) => key(hueFor(name, tiles.colours[tiles.names.indexOf(name)]), named(name))),
    tiles?.showsBlocked(isPictured) && key(BLOCKED_COLOUR, "blocked"),
    heat && !alone && scale(heat, pane.heatStops),
    bubbles.map((name) => key(BUBBLES[name].fill, name, name)),
    focusKeys(),
    cells > 0 && alone && h("span", "0 ", h("i.ramp"), ` ${number(peak)} in ${side > 1 ? `${side} × ${side} cells` : "a cell"}`),
    cells > 0 && !isCloseUp && !picked && h("span", "Zoom in to see each agent"),
    omission(),
  ];
  return [[pane.plan, counts, [...colours.worn], stocked, bubbles, alone, picked, peak, isCloseUp, ground, tiles?.showsBlocked(isPictured), ranges, marked, leftOut, isPictured, pane.heatStops], build];
}
