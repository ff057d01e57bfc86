// How the attribute that colours the agents is spread over all of them.

import { $, h, number, show } from "./dom.js";

export function showHistogram(colour, colourOf) {
  $("spread").hidden = !colour;
  if (!colour) return;
  show($("histogram"), colour, ({ name, low, high, counts, labels, has_bar_each: hasBarEach }) => {
    const [most, width] = [Math.max(...counts, 1), (high - low) / counts.length];
    const column = (count, at) => {
      const span = hasBarEach ? number(low + at) : `${number(low + at * width)} to ${number(low + (at + 1) * width)}`;
      const title = `${labels?.[at] ?? span}: ${number(count)}`;
      const value = low + (hasBarEach ? at : (at + 0.5) * width);
      return h("i", { title, style: { height: `${(100 * count) / most}%`, background: colourOf(value) } });
    };
    return [h("div.columns", counts.map(column)), h("div.row.soft", h("small", labels?.[0] ?? number(low)), h("span", name), h("small", labels?.at(-1) ?? number(high)))];
  });
}
