// Motion between ticks. Each figure goes at a steady pace to where it now is, in about one tick's time.

import { between } from "./layout.js";

const [LEAST_MS, MOST_MS, AT_REST_MS] = [30, 1000, 160];

export class Glides {
  /** By key: where it set out from, where it is bound, and when it set out. In the map's own plane. */
  paths = new Map();
  duration = AT_REST_MS;

  /** The world has gone on by some ticks. A step back, or a leap, is not walked. */
  noteTick(tick) {
    if (tick === this.tick) return;
    const [now, since] = [performance.now(), performance.now() - this.tickedAt];
    this.duration = since < 1.2 * MOST_MS ? Math.max(LEAST_MS, Math.min(since, MOST_MS)) : AT_REST_MS;
    if (!(tick > this.tick && tick <= this.tick + 10)) this.paths.clear();
    Object.assign(this, { tick, tickedAt: now });
  }

  /** Where to draw each of `[key, point]` now. One that is over `longest` away has wrapped round, and jumps. */
  advance(targets, longest) {
    const [now, before] = [performance.now(), this.paths];
    const along = ({ from, to, start }) => between(from, to, Math.min((now - start) / this.duration, 1));
    const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    this.paths = new Map();
    this.isMoving = false;
    return targets.map(([key, to]) => {
      let path = before.get(key);
      if (!path || gap(path.to, to) > longest) path = { from: to, to, start: -Infinity };
      else if (gap(path.to, to) > 1e-6) path = { from: along(path), to, start: now };
      this.paths.set(key, path);
      this.isMoving ||= now - path.start < this.duration;
      return along(path);
    });
  }
}
