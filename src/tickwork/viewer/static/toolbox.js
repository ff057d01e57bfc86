// The world's (tool …) forms as buttons. With one in hand, a click or a drag on the map applies it.

import { answer } from "./console.js";
import { $, h, show } from "./dom.js";
import { ask } from "./link.js";
import { emoji } from "./paint.js";

/** The tool in hand, or null. */
export let tool = null;
let tools = [];

export function takeUp(name) {
  tool = tools.find((each) => each.name === name) ?? null;
  const button = ({ name, target, does }, at) => {
    const isInHand = name === tool?.name;
    const title = `${does}\nClick or drag over ${target}s. Hold Shift to move the map.${at < 9 ? `\nKey: ${at + 1}` : ""}`;
    return h("button", { title, ariaPressed: String(isInHand), onclick: () => takeUp(isInHand ? null : name) }, [emoji.get(name), name].filter(Boolean).join(" "));
  };
  show($("toolbox"), [tools, tool], () => tools.map(button));
}

addEventListener("keydown", ({ key, target, altKey, ctrlKey, metaKey }) => {
  const wanted = tools["123456789".indexOf(key)];
  if (wanted && !(altKey || ctrlKey || metaKey || target.matches("input:not([type=range]), select"))) takeUp(wanted === tool ? null : wanted.name);
});

// After a click, space should play or pause, and not put the tool down again.
$("toolbox").onclick = (event) => event.detail && document.activeElement.blur();

export function showToolbox(offered) {
  tools = offered;
  takeUp(tool?.name);
}

/** `targets` are names of places, or of agents. */
export async function applyTool(targets) {
  const { name, target } = tool;
  try {
    const { applied } = await ask("tool", { name, targets });
    answer(applied ? "" : `There is no ${target} there that ${name} applies to.`, "soft");
  } catch (error) {
    answer(error.message, "error");
  }
}
