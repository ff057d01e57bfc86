// The page: each frame from the server is handed to the panels in turn.

import { showCharts } from "./charts.js";
import { showConsole, showStory } from "./console.js";
import { $, show, tab } from "./dom.js";
import { GraphPane } from "./graph.js";
import { showInspector } from "./inspector.js";
import { LatticePane, showInstruments } from "./lattice.js";
import { follow, look } from "./link.js";
import { MapPane } from "./map.js";
import { emoji } from "./paint.js";
import { showParameters } from "./parameters.js";
import { present } from "./stage.js";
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
  showParameters(about);
}

function showPane(scene) {
  const title = (name) => (name === "truth" ? "Map" : name[0].toUpperCase() + name.slice(1));
  show($("panes"), [about.panes, scene.pane], () =>
    about.panes.map(([name]) => tab(title(name), name === scene.pane, () => look({ pane: name }))),
  );
  const kind = new Map(about.panes).get(scene.pane);
  if (kind && !panes.has(scene.pane)) panes.set(scene.pane, new PANES[kind]());
  present(panes.get(scene.pane), scene);
  showInstruments(kind === "lattice" ? scene.picture : null);
  $("inspector").hidden = kind !== "lattice" && !scene.alive && !scene.agent;
}

function showScene(scene) {
  failure = scene.error;
  if (failure) return;
  if (scene.about.run !== about?.run) showAbout(scene.about);
  showStory(scene);
  showConsole(scene);
  showInspector(scene);
  showPane(scene);
  showCharts(scene);
  document.body.dataset.tick = scene.tick;
}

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
