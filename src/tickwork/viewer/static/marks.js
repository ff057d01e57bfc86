// What lies on the map, as plain lists: from truth, or from one mind's beliefs.
//
// An item is a stock or a fact: {place, glyph, label, tip, verdict}. A person is {id, key, place,
// glyph, colour, name, goal, leak, reaction, step, deed, verdict}, and perhaps a `point` in continuous space
// and a `scale`. A deed is the emoji of the step in hand. Only a belief has a verdict, and one that is coloured by a value has no glyph.

import { number } from "./dom.js";
import { PALETTE, emoji, hueOf, ramp, rgb } from "./paint.js";

const FACES = ["🙂", "🤓", "😎", "🧐", "🤠", "🥸", "😺", "👻"];
export const VALUE_STOPS = ["#2a1f6b", "#3b5bdb", "#1ba39c", "#8bc34a", "#f2b705"];
const LEAST_COLOUR_GAP = 70;
const VERDICTS = { right: "Believed, and", wrong: "Believed, but", missed: "Not believed, but" };

export const faceOf = (name, kind, kinds) =>
  emoji.get(name) ?? emoji.get(kind) ?? FACES[Math.max(kinds.indexOf(kind), 0) % FACES.length];

export const sign = (name) => (name === undefined ? null : { name, glyph: emoji.get(name) });

/** The colour of each one's emoji, unless that is weak or too like an earlier one's. */
export function coloursOf(names) {
  const colours = [];
  const gap = (a, b) => Math.hypot(...rgb(a).map((part, at) => part - rgb(b)[at]));
  const isDistinct = (colour) => colour && colours.every((other) => gap(colour, other) > LEAST_COLOUR_GAP);
  for (const name of names) {
    colours.push([hueOf(emoji.get(name)), ...PALETTE].find(isDistinct) ?? PALETTE[colours.length % PALETTE.length]);
  }
  return colours;
}

const shareOf = (value, { low, high }) => (high > low ? (value - low) / (high - low) : 0.5);

/** From a value to its colour, for the map, the legend and the histogram alike. Labels take the palette. */
export function valueColours(colour) {
  const stops = VALUE_STOPS.map(rgb);
  return (value) => (colour.labels ? PALETTE[(value - colour.low) % PALETTE.length] : `rgb(${ramp(stops, shareOf(value, colour))})`);
}

function people({ agents, kinds, colour, size }, colours, hasFaces) {
  return (agents?.ids ?? []).map((id, at) => {
    const [name, kind, worn] = [agents.names[id] ?? `#${id}`, kinds[agents.kinds[at]], agents.signs[agents.faces[at]]];
    return {
      id,
      key: id,
      place: agents.places[at],
      point: agents.points?.[at],
      glyph: hasFaces ? (emoji.get(worn) ?? faceOf(name, kind, kinds)) : null,
      colour: colour ? colours.ofValue(agents.colours[at]) : worn ? colours.worn.get(worn) : colours.kinds[agents.kinds[at]],
      hasValue: Boolean(colour),
      scale: size ? 0.45 + 0.85 * Math.sqrt(shareOf(agents.sizes[at], size)) : 1,
      name,
      tip: `${name}, ${[worn, kind].filter(Boolean).join(" ")}${[[colour, agents.colours], [size, agents.sizes]].map(([by, values]) => (by ? `\n${by.name} ${by.labels?.[values[at] - by.low] ?? number(values[at])}` : "")).join("")}`,
      reaction: sign(agents.signs[agents.reactions[at]]),
      goal: sign(agents.signs[agents.goals[at]]),
      leak: sign(agents.signs[agents.leaks[at]]),
      step: agents.steps[at],
      deed: emoji.get(agents.steps[at]?.match(/[^() ]+/)[0]),
    };
  });
}

function stock([place, thing, count], { things }) {
  const [name, amount] = [things[thing], count < 0 ? "∞" : number(count)];
  const glyph = emoji.get(name);
  return { place, thing, count, glyph, label: glyph ? amount : `${name} ${amount}`, tip: `${count < 0 ? "endless" : amount} ${name}` };
}

function fact({ place, words, term, verdict, really }) {
  const glyph = words.map((word) => emoji.get(word)).find(Boolean);
  return { place, glyph, label: words.join(" "), verdict, tip: verdict ? `${term}\n${VERDICTS[verdict]} ${really}` : term };
}

export function marksOf(picture, colours, believer, hasFaces) {
  const living = people(picture, colours, hasFaces);
  if (!picture.believed) {
    return { people: living, items: [...(picture.stocks ?? []).map((row) => stock(row, picture)), ...picture.facts.map(fact)] };
  }
  const byId = new Map(living.map((person) => [person.id, person]));
  const imagined = (mark) => {
    const { glyph = FACES[0], colour = PALETTE[0], goal, leak, step } = byId.get(mark.agent) ?? {};
    const inner = mark.agent === believer ? { goal, leak, step } : {};
    const key = mark.verdict === "wrong" ? `${mark.agent} ${mark.place}` : mark.agent;
    return { ...fact(mark), ...inner, id: mark.agent, key, name: mark.words[0], glyph, colour };
  };
  return {
    people: picture.believed.filter((mark) => "agent" in mark).map(imagined).sort((a, b) => a.id - b.id),
    items: picture.believed.filter((mark) => !("agent" in mark)).map(fact),
  };
}
