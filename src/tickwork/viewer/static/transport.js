// Play, step, speed and the time slider. Every tab shows the same clock.

import { $, number } from "./dom.js";
import { wish } from "./link.js";

const time = $("time");
const LONG_MS = 3000;
let answeredAt = performance.now();
let lastTick = 0;
let isPlaying = false;
let isDragging = false;
let isTyping = false;

const toggle = () => wish({ playing: !isPlaying });
const KEYS = { " ": toggle, ArrowLeft: () => wish({ step: -1 }), ArrowRight: () => wish({ step: 1 }) };

$("play").onclick = toggle;
$("back").onclick = KEYS.ArrowLeft;
$("forward").onclick = KEYS.ArrowRight;
$("speed").onchange = () => wish({ speed: Number($("speed").value) });
time.oninput = () => wish({ seek: Number(time.value) });
time.onpointerdown = () => (isDragging = true);
time.onpointerup = time.onpointercancel = () => (isDragging = false);
$("tick").oninput = () => (isTyping = true);
$("tick").onblur = () => (isTyping = false);
$("tick").onchange = () => {
  isTyping = false;
  if ($("tick").value) wish({ seek: Math.max(0, Math.round($("tick").valueAsNumber)) });
};

addEventListener("keydown", (event) => {
  const isTaken = event.target.matches(event.key === " " ? "input:not([type=range]), select, button, summary" : "input, select");
  if (isTaken || event.altKey || event.ctrlKey || event.metaKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});

export function showStatus({ tick, horizon, target, playing, speed, notice, scene, settled }, ticks, failure) {
  isPlaying = playing;
  $("play").ariaLabel = playing ? "Pause" : "Play";
  if (document.activeElement !== $("speed")) $("speed").value = speed;
  if (!isTyping) $("tick").value = tick;
  if (!isDragging) {
    time.max = Math.max(ticks, horizon, target ?? 0, 1);
    time.value = target ?? tick;
  }
  time.style.setProperty("--now", `${(100 * tick) / time.max}%`);
  time.style.setProperty("--seen", `${(100 * horizon) / time.max}%`);
  const progress = target !== null && Math.abs(target - tick) > 1 && `Going to tick ${number(target)}…`;
  if (scene || tick !== lastTick || (settled && !playing)) [answeredAt, lastTick] = [performance.now(), tick];
  const delay = performance.now() - answeredAt > LONG_MS && "Still working. On a first run the engine is compiled, which takes a minute or so.";
  $("notice").textContent = failure || notice || delay || progress || "";
}
