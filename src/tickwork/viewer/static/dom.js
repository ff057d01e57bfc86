// The only way in which text reaches the page: as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

/** `h("li.chip", {title}, "text", child)`. Children that are null or false are left out. */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (part?.constructor === Object) {
      const { style = {}, ...properties } = part;
      Object.assign(element, properties);
      for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
    } else if (part !== null && part !== undefined && part !== false) {
      element.append(part);
    }
  }
  return element;
}

const shown = new WeakMap();
let pressed = null;
const postponed = new Map();

/** Rebuild an element's children, but only if `data` has changed. */
export function show(element, data, build) {
  // A button that is replaced between the press and the release is never clicked.
  if (element.contains(pressed)) return void postponed.set(element, [data, build]);
  const key = JSON.stringify(data);
  if (shown.get(element) === key) return;
  shown.set(element, key);
  const stops = () => [...element.querySelectorAll("button, summary, input, select")];
  const focused = stops().indexOf(document.activeElement);
  element.replaceChildren(...[build(data)].flat(Infinity).filter(Boolean));
  if (focused >= 0) (stops()[focused] ?? stops().at(-1))?.focus({ preventScroll: true });
}

function release() {
  pressed = null;
  for (const [element, latest] of postponed) show(element, ...latest);
  postponed.clear();
}

addEventListener("pointerdown", (event) => (pressed = event.target));
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(release));

export const number = (value) =>
  value === null
    ? "–"
    : value.toLocaleString("en", Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

export const bar = (share) => h("div.bar", h("i", { style: { width: `${100 * Math.min(share, 1)}%` } }));

export const swatch = (colour, kind = "") => h(`i.swatch.${kind}`, { style: { "--colour": colour } });

export const tab = (label, isChosen, onclick, more = {}) =>
  h("button", { role: "tab", ariaSelected: String(isChosen), onclick, ...more }, label);

export function onSubmit(form, act) {
  form.onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}
