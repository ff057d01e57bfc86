// What lies under the figures on a grid: tiles, a heat map, and crowds and stocks as densities.

import { AMBER, emoji, hueOf, ramp, raster, rgb } from "./paint.js";

export const DENSITY = ["#ffffff", "#c5e3e4", "#6fb3cf", "#3b5bdb", "#2a1f6b"];
export const WARMTH = ["#ffffff", "#ffe8a3", "#f9b24b", "#e0672b", "#8f2447"];
export const PALE_WARMTH = ["#ffffff", "#fff2cc", "#fcd59c", "#eeab8a", "#c9899b"];
/** For a map with terrain, where a heat map is most often the lie of the land, and must not drown the tiles. */
export const SOIL = ["#ffffff", "#e6d8bd", "#c9ab7c"];
export const BLOCKED_COLOUR = "#5b5f6b";
const BLOCKED = 128;
const EARTHS = ["#b08d57", "#6aa56b", "#6f9fd8", "#b77fc0", "#d9a441", "#5fb3ad", "#d47f7f"];
/** In pixels: the least cell in which a tile shows its emoji. */
export const PICTURED_CELL = 9;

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

  /** Whether any cell is drawn dark. One with an emoji is not, if there is room for that. */
  showsBlocked(isPictured) {
    return [...new Set(this.bits)].some((bits) => bits & BLOCKED && !(isPictured && this.hasEmoji(bits)));
  }

  hasEmoji(bits) {
    return this.namesIn(bits).some((name) => emoji.has(name));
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
      const hasPicture = isPictured && this.hasEmoji(bits);
      if (bits & BLOCKED) return [...rgb(BLOCKED_COLOUR), hasPicture ? 50 : 255];
      return tinted ? [...rgb(this.colours[this.names.indexOf(tinted)]), isPictured && emoji.has(tinted) ? 30 : isPictured ? 90 : 150] : [0, 0, 0, 0];
    });
    return raster(this.across, this.down, (at) => shades[this.bits[at]]);
  }

  isPicturedBy(camera) {
    return this.scale === 1 && camera.scale >= PICTURED_CELL;
  }

  drawTints(pen, camera) {
    const { left, top, scale, across, down } = this;
    const isPictured = this.isPicturedBy(camera);
    if (!this.images.has(isPictured)) this.images.set(isPictured, this.image(isPictured));
    pen.image(this.images.get(isPictured), camera.box({ x: left, y: top, w: across * scale, h: down * scale }));
  }

  /** An emoji fills its cell. If something is there already, such as a tree, it is a badge on that. */
  drawEmoji(pen, camera, isOccupied) {
    if (!this.isPicturedBy(camera)) return;
    const size = camera.scale * 0.8;
    this.bits.forEach((bits, at) => {
      if (!bits) return;
      const [column, row] = [this.left + (at % this.across), this.top + Math.floor(at / this.across)];
      const [x, y] = camera.point(column + 0.5, row + 0.5);
      const glyphs = this.namesIn(bits).map((name) => emoji.get(name)).filter(Boolean);
      if (glyphs.length && (bits & BLOCKED || !isOccupied(column, row))) pen.glyph(glyphs.shift(), x, y, size);
      for (const glyph of glyphs) {
        pen.disc(x + size * 0.3, y - size * 0.3, size * 0.42, { fill: "#fff", stroke: AMBER });
        pen.glyph(glyph, x + size * 0.3, y - size * 0.3, size * 0.58);
      }
    });
  }
}
