// Play, step, speed and the time slider. Every tab shows the same clock.

import { $, number } from "./dom.js";
import { field } from "./field.js";
import { wish } from "./link.js";

const time = $("time");
const LONG_MS = 3000;
let answeredAt = performance.now();
let lastTick = 0;
let isPlaying = false;
let isDragging = false;

const toggle = () => wish({ playing: !isPlaying });
const KEYS = { " ": toggle, ArrowLeft: () => wish({ step: -1 }), ArrowRight: () => wish({ step: 1 }) };

$("play").onclick = toggle;
$("halt").onclick = () => wish({ playing: false });
$("back").onclick = KEYS.ArrowLeft;
$("forward").onclick = KEYS.ArrowRight;
$("speed").onchange = () => wish({ speed: Number($("speed").value) });
time.oninput = () => wish({ seek: Number(time.value) });
time.onpointerdown = () => (isDragging = true);
time.onpointerup = time.onpointercancel = () => (isDragging = false);
const tickBox = field($("tick"), async (text) => {
  if (!/^\d+$/.test(text.trim().replaceAll(",", ""))) throw new Error("not a tick");
  await wish({ seek: Number(text.replaceAll(",", "")) });
});
$("tick").onfocus = () => $("tick").select();
// After a click, space should play or pause, and not press the same button again.
$("transport").onclick = (event) => event.detail && document.activeElement.blur();

addEventListener("keydown", (event) => {
  const isTaken = event.target.matches(event.key === " " ? "input:not([type=range]), select, button, summary" : "input, select");
  if (isTaken || event.altKey || event.ctrlKey || event.metaKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});

export function showStatus({ tick, horizon, target, playing, speed, notice, mistake, scene, settled }, ticks, failure) {
  // On the way back to a tick, Play goes on from there. On the way forward, the world is running.
  isPlaying = playing || (target !== null && target > horizon + 1);
  $("play").ariaLabel = isPlaying ? "Pause" : "Play";
  $("halt").hidden = target === null || Math.abs(target - tick) <= 1;
  if (document.activeElement !== $("speed")) $("speed").value = speed;
  tickBox.show(tick);
  if (!isDragging) {
    time.max = Math.max(ticks, horizon, target ?? 0, 1);
    time.value = target ?? tick;
  }
  time.style.setProperty("--now", `${(100 * tick) / time.max}%`);
  time.style.setProperty("--seen", `${(100 * horizon) / time.max}%`);
  const progress = target !== null && Math.abs(target - tick) > 1 && `Going to tick ${number(target)}…`;
  if (scene || tick !== lastTick || (settled && !playing)) [answeredAt, lastTick] = [performance.now(), tick];
  const delay = performance.now() - answeredAt > LONG_MS && "Still working. On a first run the engine is compiled, which takes a minute or so.";
  $("mistake").textContent = mistake ?? "";
  $("notice").textContent = failure || notice || delay || progress || "";
}
