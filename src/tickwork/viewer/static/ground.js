// What lies under the figures on a grid: tiles, a heat map, and crowds and stocks as densities.

import { emoji, hueOf, ramp, raster, rgb } from "./paint.js";

export const DENSITY = ["#ffffff", "#c5e3e4", "#6fb3cf", "#3b5bdb", "#2a1f6b"];
export const WARMTH = ["#ffffff", "#ffe8a3", "#f9b24b", "#e0672b", "#8f2447"];
export const BLOCKED_COLOUR = "#5b5f6b";
const BLOCKED = 128;
const EARTHS = ["#b08d57", "#6aa56b", "#6f9fd8", "#b77fc0", "#d9a441", "#5fb3ad", "#d47f7f"];
/** In pixels: the least cell in which a tile shows its emoji. */
const PICTURED_CELL = 9;

const bytesOf = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

function layersOf({ shape: [count, down, across], bytes }) {
  const all = bytesOf(bytes);
  return Array.from({ length: count }, (_, layer) => all.subarray(layer * down * across, (layer + 1) * down * across));
}

/** Each square takes the mean colour of what is in it, as strongly as its fullest layer. */
export function blend(shades, colours, strength) {
  const [layers, parts] = [layersOf(shades), colours.map(rgb)];
  return raster(shades.shape[2], shades.shape[1], (at) => {
    const total = layers.reduce((sum, layer) => sum + layer[at], 0) || 1;
    const mean = [0, 1, 2].map((part) => layers.reduce((sum, layer, index) => sum + layer[at] * parts[index][part], 0) / total);
    return [...mean, strength * Math.max(0, ...layers.map((layer) => layer[at]))];
  });
}

export function heat(shades, layer, stops = DENSITY) {
  const [values, colours] = [layersOf(shades)[layer], stops.map(rgb)];
  return raster(shades.shape[2], shades.shape[1], (at) => [...ramp(colours, values[at] / 255), 255]);
}

/** The facts about cells that are in view, as a byte of bits for each square. Later bits lie on top. */
export class Tiles {
  constructor({ names, left, top, scale, shape, bytes }) {
    Object.assign(this, { names, left, top, scale, across: shape[2], down: shape[1], bits: bytesOf(bytes) });
    this.colours = names.map((name, at) => hueOf(emoji.get(name)) ?? EARTHS[at]);
    this.present = this.bits.reduce((all, bits) => all | bits, 0);
    this.images = new Map();
  }

  get hasBlocked() {
    return Boolean(this.present & BLOCKED);
  }

  namesIn(bits) {
    return this.names.filter((_, at) => (bits >> at) & 1);
  }

  at(x, y) {
    const [across, down] = [Math.floor((x - this.left) / this.scale), Math.floor((y - this.top) / this.scale)];
    const bits = across >= 0 && across < this.across ? this.bits[down * this.across + across] : 0;
    return [...this.namesIn(bits), ...(bits & BLOCKED ? ["blocked"] : [])];
  }

  /** Where an emoji says what is there, its tint is faint. */
  image(isPictured) {
    const shades = Array.from({ length: 256 }, (_, bits) => {
      const names = this.namesIn(bits);
      const tinted = names.findLast((name) => !emoji.has(name)) ?? names.at(-1);
      const hasPicture = isPictured && names.some((name) => emoji.has(name));
      if (bits & BLOCKED) return [...rgb(BLOCKED_COLOUR), hasPicture ? 50 : 255];
      return tinted ? [...rgb(this.colours[this.names.indexOf(tinted)]), isPictured && emoji.has(tinted) ? 30 : 150] : [0, 0, 0, 0];
    });
    return raster(this.across, this.down, (at) => shades[this.bits[at]]);
  }

  draw(pen, camera) {
    const { left, top, scale, across, down } = this;
    const isPictured = scale === 1 && camera.scale >= PICTURED_CELL;
    if (!this.images.has(isPictured)) this.images.set(isPictured, this.image(isPictured));
    pen.image(this.images.get(isPictured), camera.box({ x: left, y: top, w: across * scale, h: down * scale }));
    if (!isPictured) return;
    this.bits.forEach((bits, at) => {
      if (!bits) return;
      const glyphs = this.namesIn(bits).map((name) => emoji.get(name)).filter(Boolean);
      const [x, y] = camera.point(left + (at % across) + 0.5, top + Math.floor(at / across) + 0.5);
      const size = Math.min(camera.scale * 0.78, 44);
      glyphs.forEach((glyph, layer) => pen.glyph(glyph, x + (layer && size * 0.25), y - (layer && size * 0.25), layer ? size * 0.6 : size));
    });
  }
}
