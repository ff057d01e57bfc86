// The page: each frame from the server is handed to the panels in turn.

import { showCharts } from "./charts.js";
import { showConsole, showStory } from "./console.js";
import { $, show, tab } from "./dom.js";
import { GraphPane } from "./graph.js";
import { showHistogram } from "./histogram.js";
import { showInspector } from "./inspector.js";
import { LatticePane, showInstruments } from "./lattice.js";
import { choose, follow, lens, look } from "./link.js";
import { MapPane } from "./map.js";
import { emoji } from "./paint.js";
import { showParameters } from "./parameters.js";
import { present } from "./stage.js";
import { showStyles } from "./styles.js";
import { showToolbox, takeUp, tool } from "./toolbox.js";
import { showStatus } from "./transport.js";

const PANES = { map: MapPane, graph: GraphPane, lattice: LatticePane };

let about = null;
let failure = null;
/** By substrate. Each keeps its own camera. */
const panes = new Map();

function showAbout(next) {
  about = next;
  document.title = `${about.name} · Tickwork`;
  $("name").textContent = about.name;
  $("summary").textContent = about.summary;
  emoji.clear();
  for (const [name, picture] of about.emoji) emoji.set(name, picture);
}

function showPane(scene) {
  const title = (name) => (name === "truth" ? "Map" : name[0].toUpperCase() + name.slice(1));
  show($("panes"), [about.panes, scene.pane], () =>
    about.panes.length > 1 && about.panes.map(([name]) => tab(title(name), name === scene.pane, () => look({ pane: name }))),
  );
  const kind = new Map(about.panes).get(scene.pane);
  if (kind && !panes.has(scene.pane)) panes.set(scene.pane, new PANES[kind]());
  present(panes.get(scene.pane), scene);
  showInstruments(kind === "lattice" ? scene : null);
  showToolbox(kind === "map" ? about.tools : []);
  showStyles(kind === "map" ? scene.picture : null);
  showHistogram(kind === "map" && scene.picture.colour, panes.get(scene.pane)?.colours?.ofValue);
  $("inspector").hidden = kind !== "lattice" && !scene.alive && !scene.agent;
}

function showScene(scene) {
  failure = scene.error;
  if (failure) return;
  if (JSON.stringify(scene.about) !== JSON.stringify(about)) showAbout(scene.about);
  showParameters(about);
  showStory(scene);
  showConsole(scene, scene.tick < Number(document.body.dataset.tick));
  showInspector(scene);
  showPane(scene);
  showCharts(scene);
  document.body.dataset.tick = scene.tick;
}

/** Escape backs out of one thing at a time. */
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || target.matches("#parameters *, #tick, #knobs *")) return;
  const picking = [...panes.values()].find((pane) => pane.picked);
  if ($("style").open) $("style").open = false;
  else if (tool) takeUp(null);
  else if (lens.question || $("question").value) look({ question: ($("question").value = "") || null });
  else if (picking) picking.pick(null);
  else choose(null);
});

follow(
  (frame) => {
    if (frame.scene) showScene(frame.scene);
    showStatus(frame, about?.ticks ?? 0, failure);
  },
  (error) => {
    const isGone = error instanceof TypeError;
    $("notice").textContent = isGone ? "The viewer has stopped. Run `tickwork view` again." : error.message;
  },
);
