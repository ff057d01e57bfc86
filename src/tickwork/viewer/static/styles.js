// The menus that say which attribute colours or sizes the agents, which is a heat map, and which links are drawn.

import { $, h, show } from "./dom.js";
import { lens, look } from "./link.js";

const LABELS = { colour: "Colour", size: "Size", heat: "Heat", links: "Links" };

export function showStyles(picture) {
  const offered = picture && !picture.believed ? Object.keys(LABELS).filter((what) => picture.choices[what].length) : [];
  const menu = (what) => {
    const options = ["", ...picture.choices[what]].map((value) => h("option", { value, selected: value === picture.style[what] }, value || "none"));
    const onchange = ({ target }) => look({ style: { ...lens.style, [what]: target.value } });
    return h("label.row", LABELS[what], h("select", { ariaLabel: LABELS[what], onchange }, options));
  };
  $("style").hidden = !offered.length;
  show($("menus"), [offered, picture?.choices, picture?.style], () => offered.map(menu));
}

addEventListener("pointerdown", ({ target }) => ($("style").open &&= $("style").contains(target)));
