// One agent: its needs, its plan, why it does what it does, and what it believes.

import { $, bar, h, number, onSubmit, show } from "./dom.js";
import { ask, choose, lens, look } from "./link.js";
import { faceOf } from "./marks.js";
import { emoji } from "./paint.js";

const MOST_LISTED = 24;
const MOST_HOPS = 3;
const OPEN_DEPTH = 6;
/** The branches of the why tree that the reader has opened or closed, by their path. */
const toggled = new Map();
let kinds = [];
let question = null;
/** The id of the agent on show, or null. */
let shown;

onSubmit($("find"), async () => {
  const box = $("who");
  try {
    choose((await ask("agent", { agent: box.value.trim() })).id);
    box.value = "";
  } catch (error) {
    box.setCustomValidity(error.message);
    box.reportValidity();
  }
});
$("who").oninput = () => $("who").setCustomValidity("");
onSubmit($("ask"), () => look({ question: $("question").value.trim() || null }));

export function showInspector({ agent, alive, pane, picture }) {
  $("people").hidden = !alive && !agent;
  if (pane === "truth") {
    kinds = picture.kinds;
    const named = Object.entries(picture.agents?.names ?? {}).slice(0, MOST_LISTED);
    const chip = ([id, name]) => h(Number(id) === lens.agent ? "button.chip.chosen" : "button.chip", { onclick: () => choose(Number(id)) }, name);
    show($("cast"), [named, lens.agent], () => named.map(chip));
  }
  const hasMind = Boolean(agent?.activity);
  const { why, beliefs, belief_count: count, lore, facts, memories, ...rest } = agent ?? {};
  show($("dossier"), agent && rest, dossier);
  show($("knowledge"), [hasMind, beliefs, count, lore, facts, memories], () => [hasMind && knowledge(agent), facts?.length > 0 && truths(facts)]);
  $("explanation").hidden = !why;
  // On a narrow page the inspector lies below the map.
  if (agent && agent.id !== shown && shown !== undefined) $("dossier").scrollIntoView({ block: "nearest" });
  shown = agent?.id ?? null;
  if (why) show($("why"), why, () => reason(why, []));
  const asked = agent?.question ?? null;
  if (question !== asked) {
    if (document.activeElement !== $("question")) $("question").value = asked ?? "";
    question = asked;
    toggled.clear();
    if (asked) $("explanation").scrollIntoView({ block: "nearest" });
  }
}

const asking = (term) => ({ title: "Click to ask why", onclick: () => look({ question: term }) });

function dossier(agent) {
  if (!agent) return h("p.hint", "Click an agent to see what it needs, plans and believes, and why.");
  const close = h("button", { ariaLabel: "Close", onclick: () => choose(null) }, "✕");
  const identity = (face, ...lines) => h("div.identity", h("div.face", face), h("div", h("h3", agent.name), lines.map((line) => h("div.soft", line))), close);
  if (agent.is_absent) return identity("💤", "not alive on this tick");
  const { name, kind, place, activity, holds, needs, values, reacting_to: trigger } = agent;
  return [
    identity(faceOf(name, kind, kinds), `${kind} at ${place}`, `${activity ?? "no mind"}${trigger ? ` to ${trigger}` : ""}`),
    h("div.chips", holds.map(([thing, count]) => h("button.chip", asking(`(holds ${name} ${thing} ${count})`), `${emoji.get(thing) ?? ""} ${number(count)} ${thing}`))),
    values.length > 0 && [h("h2", "Values"), values.map(([cell, value]) => h("button.value.row", asking(cell), h("code", cell), h("b", number(value))))],
    needs.length > 0 && [h("h2", "Needs"), needs.map(need)],
    activity && plan(agent),
  ];
}

function need({ name, goal, state, drive, urgency, weight, insistence }) {
  const title = `${goal}\ninsistence ${number(insistence)} = drive ${number(drive)} × urgency ${number(urgency)} × weight ${number(weight)}`;
  return h(`div.need.${state}`, { title }, h("div.row", h("span", name, h("code", goal)), h("span.state", state)), bar(state === "met" && drive >= 1 ? 0 : drive));
}

/** A long walk is one chip, which names where it ends. So is a step that is done over and over. */
function stepChips(steps) {
  const isWalk = (step) => step?.startsWith("(go ");
  const runs = [];
  steps.forEach((step, at) => (step === steps[at - 1] || (isWalk(step) && isWalk(steps[at - 1])) ? runs.at(-1).push(step) : runs.push([step])));
  return runs.map((run) => {
    if (!isWalk(run[0])) return h("span.chip", run[0], run.length > 1 && ` × ${run.length}`);
    return run.length > MOST_HOPS ? h("span.chip", { title: run.join(" ") }, `${run.length} steps to ${run.at(-1).slice(4, -1)}`) : run.map((step) => h("span.chip", step));
  });
}

function plan({ activity, goal, plan: steps, doing }) {
  const ahead = doing && steps[0] === doing.step ? steps.slice(1) : steps;
  const inHand = doing && h("span.chip.chosen", { title: `ticks ${doing.first} to ${doing.last}` }, doing.step);
  return [
    h("h2", "Plan", goal && activity !== "reacting" && h("small", `for ${goal}`)),
    doing || ahead.length ? h("div.chips.steps", inHand, stepChips(ahead)) : h("span.soft", "None."),
  ];
}

/** Text in which each agent that goes by a number can be clicked. */
function linked(text) {
  const link = (name) => h("a", { href: "#", onclick: (event) => (event.preventDefault(), event.stopPropagation(), choose(Number(name.slice(1)))) }, name);
  return text.split(/(#\d+)/).map((part, at) => (at % 2 ? link(part) : part));
}

function reason({ kind, text, children, believed, really }, path) {
  const tone = believed && really === false ? "false" : "";
  if (!children.length) return h(kind === "error" ? "pre.error" : `div.leaf.${tone}`, linked(text));
  const under = h("div.under", children.map((child, at) => reason(child, [...path, at])));
  const open = toggled.get(String(path)) ?? path.length < OPEN_DEPTH;
  const summary = h(`summary.${tone}`, { onclick: () => toggled.set(String(path), !summary.parentElement.open) }, linked(text));
  return h("details", { open }, summary, under);
}

const truths = (facts) => [h("h2", "Facts about it"), h("div.chips", facts.map((fact) => h("button.chip", asking(fact), fact)))];

function knowledge({ beliefs, belief_count: count, lore, memories }) {
  const belief = ({ term, really, rule, source, tick, in_view: isInView, confidence }) =>
    h(
      `button.belief.${really}`,
      { title: `Really ${really}. Confidence ${number(confidence)}. Click to ask why.`, onclick: () => look({ question: term }) },
      h("span", really ? "✓" : "✕"),
      h("code", term),
      h("small", linked(rule ? `by ${rule}` : `${source}, ${isInView ? "now" : `tick ${number(tick)}`}`)),
    );
  const memory = ({ term, tick, source, witnessed }) =>
    h("button.belief", { onclick: () => look({ question: term }) }, h("span", witnessed ? "👁" : "💬"), h("code", term), h("small", linked(`${source}, tick ${number(tick)}`)));
  const entry = ({ type, name, says, provenance, held }) =>
    h("div.lore", h("div.row", h("span", name), h("small.soft", `${type}, ${held ? provenance : "doubted"}`)), h("code", says));
  return [
    memories.length > 0 && [h("h2", "Memories"), memories.map(memory)],
    h("h2", "Beliefs", count > beliefs.length && h("small", `${beliefs.length} of ${number(count)}`)),
    beliefs.length ? beliefs.map(belief) : h("span.soft", "None of its own."),
    lore.length > 0 && [h("h2", "Rules and actions"), lore.map(entry)],
  ];
}
