// A control for each (param …), chosen by the look of its value, and one for the seed.

import { $, h } from "./dom.js";
import { restart } from "./link.js";

export function showParameters(about) {
  const apply = async (changes) => {
    $("refusal").textContent = "";
    await restart(changes).catch((error) => {
      $("refusal").textContent = error.message;
      showParameters(about);
    });
  };
  const focused = $("parameters").contains(document.activeElement) && document.activeElement.ariaLabel;
  $("parameters").replaceChildren(
    ...about.parameters.map((each) => control(each, (text) => apply({ values: { [each.name]: text } }))),
    control({ name: "seed", value: about.seed }, (text) => apply({ seed: text })),
  );
  [...$("parameters").querySelectorAll("input")].find((input) => input.ariaLabel === focused)?.focus();
}

function control({ name, value, hint }, set) {
  const input = h("input", { value, ariaLabel: name, spellcheck: false, onchange: () => set(input.value) });
  let slider = null;
  if (value === "true" || value === "false") {
    Object.assign(input, { type: "checkbox", checked: value === "true", onchange: () => set(String(input.checked)) });
  } else if (/^0\.\d+$/.test(value)) {
    slider = h("input", { type: "range", min: 0, max: 1, step: 0.01, value, ariaLabel: `Slide ${name}` });
    slider.oninput = () => (input.value = slider.value);
    slider.onchange = input.onchange;
  } else if (/^-?\d+$/.test(value)) {
    // It stays a text box, since a number may give way to a word, such as `never`.
    input.onkeydown = (event) => {
      const by = { ArrowUp: 1n, ArrowDown: -1n }[event.key];
      if (by) set(String(BigInt(value) + by));
    };
  }
  return h("label.parameter", h("span", name), input, slider, hint && h("small", hint));
}
