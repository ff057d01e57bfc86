// Where to put the nodes of a graph. The same graph always gets the same layout.

const WORK = 2e7;
const MOST_SPREAD = 40;

/** Hops between every two nodes. Those that are not joined lie a little further than any that are. */
function distances(count, edges) {
  const neighbours = Array.from({ length: count }, () => []);
  for (const [a, b] of edges) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  const rows = neighbours.map((_, start) => {
    const hops = new Float32Array(count).fill(-1);
    const queue = [start];
    hops[start] = 0;
    for (const node of queue) {
      for (const next of neighbours[node]) {
        if (hops[next] >= 0) continue;
        hops[next] = hops[node] + 1;
        queue.push(next);
      }
    }
    return hops;
  });
  const apart = Math.max(1, ...rows.map((row) => Math.max(...row))) * 0.6 + 0.8;
  return rows.map((row) => row.map((hops) => (hops < 0 ? apart : hops)));
}

/** Stress descent: each pair in turn is nudged towards its distance, ever more gently. */
function relax(wanted) {
  const count = wanted.length;
  const points = wanted.map((_, at) => [Math.sqrt(at + 1) * Math.cos(at * 2.4), Math.sqrt(at + 1) * Math.sin(at * 2.4)]);
  const rounds = Math.min(200, Math.ceil(WORK / count ** 2 / 3));
  const longest = Math.max(1, ...wanted.map((row) => Math.max(...row)));
  for (let round = 0; round < rounds; round++) {
    const heat = longest ** 2 * (0.02 / longest ** 2) ** (round / (rounds - 1));
    for (let a = 0; a < count; a++) {
      for (let b = 0; b < a; b++) {
        const [p, q, distance] = [points[a], points[b], wanted[a][b]];
        const [dx, dy] = [p[0] - q[0], p[1] - q[1]];
        const length = Math.sqrt(dx * dx + dy * dy) || 1e-6;
        const pull = (Math.min(heat / distance ** 2, 1) * (length - distance)) / length / 2;
        p[0] -= pull * dx;
        p[1] -= pull * dy;
        q[0] += pull * dx;
        q[1] += pull * dy;
      }
    }
  }
  return points;
}

/** The angle of the line along which the points spread most. */
function slant(points) {
  const mean = (value) => points.reduce((sum, [x, y]) => sum + value(x, y), 0) / points.length;
  const [mx, my] = [mean((x) => x), mean((_, y) => y)];
  return Math.atan2(2 * mean((x, y) => (x - mx) * (y - my)), mean((x, y) => (x - mx) ** 2 - (y - my) ** 2)) / 2;
}

/** Turn the points and stretch them to fill `width` by 1, unless they lie almost on a line. */
function fit(points, angle, width) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const turned = points.map(([x, y]) => [x * cos - y * sin, x * sin + y * cos]);
  const [across, down] = [0, 1].map((axis) => {
    const values = turned.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return (value) => 0.5 + (value - (low + high) / 2) / Math.max(high - low, 0.3);
  });
  return turned.map(([x, y]) => [across(x) * width, down(y)]);
}

const gap = (p, q, shape) => Math.max(Math.abs(p[0] - q[0]) / shape, Math.abs(p[1] - q[1]));

/** The height of the tallest boxes, `shape` times as wide, that fit around all the points. */
export function room(points, shape) {
  let least = 1;
  points.forEach((point, a) => {
    for (let b = 0; b < a; b++) least = Math.min(least, gap(point, points[b], shape));
  });
  return least;
}

/** Each is pushed a little from those that are closer to it than they would be in a table. */
function loosen(points, width, shape) {
  const wanted = 1.2 * Math.sqrt(width / shape / points.length);
  const push = (p, q, axis) => ((p[axis] - q[axis]) * Math.max(wanted / (gap(p, q, shape) || 1) - 1, 0)) / 8;
  const move = (p, axis) => points.reduce((sum, q) => sum + push(p, q, axis), p[axis]);
  return points.map((p) => [width, 1].map((most, axis) => Math.max(0, Math.min(move(p, axis), most))));
}

/** How many edges pass behind the box of a third point. */
function hiddenEdges(points, edges, shape) {
  const [reach, shares] = [room(points, shape) * 0.4, Array.from({ length: 15 }, (_, at) => (at + 1) / 16)];
  const hides = (point, ends) => !ends.includes(point) && shares.some((share) => gap(point, between(...ends, share), shape) < reach);
  return edges.filter(([a, b]) => points.some((point) => hides(point, [points[a], points[b]]))).length;
}

/** Make room for larger boxes, so long as they hide no more edges. */
function spread(points, edges, width, shape) {
  const allowed = hiddenEdges(points, edges, shape);
  let [best, next] = [points, points];
  for (let round = 0; round < 60; round++) {
    next = loosen(next, width, shape);
    if (room(next, shape) > room(best, shape) && hiddenEdges(next, edges, shape) <= allowed) best = next;
  }
  return best;
}

/** Points in a field that is `width` by 1, level unless a turn leaves clearly more room. */
export function layOut(count, edges, width, shape) {
  const columns = Math.ceil(Math.sqrt((count * width) / shape));
  const table = Array.from({ length: count }, (_, at) => [at % columns, Math.floor(at / columns)]);
  if (!edges.length) return fit(table, 0, width);
  const points = relax(distances(count, edges));
  const level = -slant(points);
  const turns = Array.from({ length: 36 }, (_, at) => fit(points, level + (at * Math.PI) / 36, width));
  const rooms = turns.map((turned) => room(turned, shape));
  const turned = turns[rooms.findIndex((each) => each >= 0.8 * Math.max(...rooms))];
  const best = count <= MOST_SPREAD ? spread(turned, edges, width, shape) : turned;
  return best[0][0] > best.at(-1)[0] ? best.map(([x, y]) => [width - x, y]) : best;
}

export function boundsOf(boxes) {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  return { x, y, w: Math.max(...boxes.map((box) => box.x + box.w)) - x, h: Math.max(...boxes.map((box) => box.y + box.h)) - y };
}

export const middle = ({ x, y, w, h }) => [x + w / 2, y + h / 2];

export const between = (from, to, share) => from.map((start, axis) => start + (to[axis] - start) * share);

/** Where the line from a box's middle to a point outside leaves the box. */
export function exit(box, towards) {
  const from = middle(box);
  const [dx, dy] = [Math.abs(towards[0] - from[0]), Math.abs(towards[1] - from[1])];
  return between(from, towards, Math.min(box.w / 2 / dx, box.h / 2 / dy, 1));
}

/** Seats for `count` items, `shape` times as wide as tall, as large as `area` and `most` allow. */
export function seats(area, count, shape, most) {
  let [height, columns] = [0, 1];
  for (let across = 1; across <= count; across++) {
    const fitting = Math.min(area.w / across / shape, area.h / Math.ceil(count / across), most);
    if (fitting >= height) [height, columns] = [fitting, across];
  }
  const rows = Math.ceil(count / columns);
  const [cx, cy] = middle(area);
  const [pitchX, pitchY] = [Math.min(area.w / columns, height * 1.4), Math.min(area.h / rows, height * 1.2)];
  const seat = (at) => {
    const row = Math.floor(at / columns);
    const inRow = Math.min(columns, count - row * columns);
    return [cx + ((at % columns) - (inRow - 1) / 2) * pitchX, cy + (row - (rows - 1) / 2) * pitchY];
  };
  return { height, pitch: pitchX, seat };
}
