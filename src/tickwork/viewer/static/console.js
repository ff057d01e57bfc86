// The story, and the box for commands and queries.

import { $, h, number, onSubmit, show } from "./dom.js";
import { ask } from "./link.js";

const MOST_ANSWERS = 50;
const box = $("command");
const typed = [];
let recalled = 0;
let verbs = [];
let waiting = "";

function answer(text, kind = "") {
  Object.assign($("answer"), { textContent: text, className: kind });
}

function listed(rows) {
  const lines = rows.slice(0, MOST_ANSWERS).map((row) => Object.entries(row).map((pair) => pair.join(" = ")).join("   ") || "Yes.");
  const more = rows.length > MOST_ANSWERS ? [`… ${number(rows.length)} in all`] : [];
  return [...lines, ...more].join("\n") || "No.";
}

onSubmit($("console"), async () => {
  const text = box.value.trim();
  if (!text) return answer("");
  recalled = typed.push(text);
  try {
    if (text.startsWith("?")) answer(listed(await ask("query", { text: text.slice(1) })));
    else await ask("command", { text });
    box.value = "";
  } catch (error) {
    answer(error.message, "error");
  }
});

box.onkeydown = (event) => {
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  recalled = Math.max(0, Math.min(recalled + by, typed.length));
  box.value = typed[recalled] ?? "";
};

export function showConsole(scene) {
  verbs = scene.about.verbs;
  box.placeholder = `A command: ${verbs.includes("put") ? "(put thing place 1), or a query: ? (at ?thing ?place)" : verbs.map((verb) => `(${verb} …)`).join(" ")}`;
  box.title = `Commands: ${verbs.join(", ")}`;
  const now = scene.waiting.length ? `Waiting for tick ${number(scene.tick + 1)}: ${scene.waiting.join(" ")}` : "";
  if (now !== waiting) answer((waiting = now), "soft");
}

export function showStory({ story }) {
  const list = $("story");
  list.hidden = !story;
  if (!story) return;
  const isAtEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 24;
  const last = story.at(-1)?.[0];
  const line = ([tick, picture, sentence]) =>
    h(tick === last ? "li.latest" : "li", h("span", tick), h("span", picture), h("span", sentence));
  show(list, story, () => (story.length ? story.map(line) : line(["", "", "Press play, and the story is told here."])));
  if (isAtEnd) list.scrollTop = list.scrollHeight;
}
