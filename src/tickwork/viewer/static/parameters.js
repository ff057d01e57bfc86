// A control for each (param …), chosen by the look of its value, and one for the seed.

import { $, h, show } from "./dom.js";
import { field } from "./field.js";
import { restart } from "./link.js";

/** By position, the function that shows a value. The controls last as long as the names do. */
let setters = [];

export function showParameters({ parameters, seed }) {
  const all = [...parameters, { name: "seed", value: seed, isSeed: true }];
  show($("parameters"), all.map(({ name, hint }) => [name, hint]), () => {
    setters = [];
    return all.map(control);
  });
  all.forEach(({ value }, at) => setters[at]?.(value));
}

function control({ name, value, hint, isSeed }) {
  const refusal = h("pre.error", { role: "alert" });
  const apply = async (text) => {
    for (const each of $("parameters").querySelectorAll(".error")) each.textContent = "";
    await restart(isSeed ? { seed: text } : { values: { [name]: text } }).catch((error) => {
      refusal.textContent = error.message;
      refusal.scrollIntoView({ block: "nearest" });
      throw error;
    });
  };
  // A number stays in a text box, since it may give way to a word, such as `never`.
  const input = h("input", { type: /^(true|false)$/.test(value) ? "checkbox" : "text", ariaLabel: name, spellcheck: false });
  const slider = /^0\.\d+$/.test(value) && h("input", { type: "range", min: 0, max: 1, step: 0.01, ariaLabel: `Slide ${name}` });
  const fields = [input, slider].filter(Boolean).map((each) => field(each, apply));
  if (slider) slider.oninput = () => (input.value = slider.value);
  input.onkeydown = ({ key }) => {
    const by = { ArrowUp: 1n, ArrowDown: -1n }[key];
    if (!by || !/^-?\d+$/.test(input.value)) return;
    input.value = BigInt(input.value) + by;
    fields[0].send();
  };
  setters.push((now) => fields.forEach((each) => each.show(now)));
  return h("label.parameter", h("span", name), input, slider, hint && h("small", hint), refusal);
}
