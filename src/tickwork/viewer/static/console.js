// The story, and the box for commands and queries.

import { $, h, number, onSubmit, show } from "./dom.js";
import { ask } from "./link.js";

const MOST_ANSWERS = 50;
const MOST_WAITING = 3;
const box = $("command");
const typed = [];
let recalled = 0;
/** The run and the tick that the answer on show is about. */
let asked = null;
let run = null;

export function answer(text, kind = "") {
  asked = null;
  Object.assign($("answer"), { textContent: text, className: kind });
}

function listed(rows) {
  const lines = rows.slice(0, MOST_ANSWERS).map((row) => Object.entries(row).map((pair) => pair.join(" = ")).join("   ") || "Yes.");
  const more = rows.length > MOST_ANSWERS ? [`… ${number(rows.length)} in all`] : [];
  return [...lines, ...more].join("\n") || "No.";
}

async function query(text) {
  const { tick, rows } = await ask("dated-query", { text });
  answer(`At tick ${number(tick)}, ${text}\n${listed(rows)}`);
  asked = { run, tick };
}

onSubmit($("console"), async () => {
  const text = box.value.trim();
  answer("");
  if (!text) return;
  recalled = typed.push(text);
  box.value = "";
  try {
    await (text.startsWith("?") ? query(text.slice(1).trim()) : ask("command", { text }));
  } catch (error) {
    box.value ||= text;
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

export function showConsole({ about, tick, waiting, waiting_count: count }, hasGoneBack) {
  const { verbs } = about;
  run = about.run;
  box.placeholder = `A command: ${verbs.includes("put") ? "(put thing place 1), or a query: ? (at ?thing ?place)" : verbs.map((verb) => `(${verb} …)`).join(" ")}`;
  box.title = `Commands: ${verbs.join(", ")}`;
  if (asked && (asked.run !== run || (hasGoneBack && tick < asked.tick))) answer("");
  const earlier = count > MOST_WAITING ? `${number(count - MOST_WAITING)} commands, and then ` : "";
  $("waiting").textContent = count ? `Waiting for tick ${number(tick + 1)}: ${earlier}${waiting.slice(-MOST_WAITING).join(" ")}` : "";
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
