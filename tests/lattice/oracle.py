"""The rule book, transcribed as plainly as possible: every node, every tick, no shared code."""

import copy
import itertools
from types import SimpleNamespace

import numpy as np

EVEN = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, -1, 0), (1, 0, 1), (1, 0, -1), (0, 1, 1)]
EVEN += [(0, 1, -1), (1, 1, 1), (1, 1, -1), (1, -1, 1), (1, -1, -1)]
V = [tuple(way * each for each in v) for v in EVEN for way in (1, -1)]
EDGES, PAIRS, EDGE_PAIRS = range(6, 18), range(13), range(3, 9)
FAN = {c: [d for d in EDGES if np.dot(V[c], V[d]) == 1] for c in EDGES}

PACKET = ("packet", "packet_nu", "packet_born", "packet_par")
OFFER = ("incip", "incip_nu", "incip_born", "incip_par", "incip_stim", "incip_hops")
FLYING = ("mass_flight", "charge_flight", "ack_left", "ack_hops")
REGISTERS = ("winding", *PACKET, *OFFER, *FLYING, "mass", "heat", "charge", "phase", "bond_dist")


def mix(z):
    z %= 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def draw(seed, tick, sides, cell, stream):
    (x, y, z), (width, height, _), golden = cell, sides, 0x9E3779B97F4A7C15
    bits = mix(mix(seed + golden * tick) + golden * (32 * (x + width * (y + height * z)) + stream))
    return [bits >> shift & 0xFFFF for shift in (0, 16, 32, 48)]


def sign(value):
    return (value > 0) - (value < 0)


def clamp(value):
    return max(-127, min(127, value))


def part(value, shift):
    return value >> shift if shift else 0


class Node(SimpleNamespace):
    def dd(self, e):
        return self.winding[2 * e] - self.winding[2 * e + 1]

    def bond(self, e):
        return min(self.winding[2 * e], self.winding[2 * e + 1])

    def surplus(self, c):
        return self.winding[c] - self.bond(c // 2)

    def eff(self, e):
        held = (self.incip[c] * self.incip_nu[c] * self.incip_par[c] for c in (2 * e, 2 * e + 1))
        return self.dd(e) + sum(held)

    def committed(self):
        return [e for e in PAIRS if self.bond(e) >= self.knobs.commit_min]

    def saturated(self, e):
        return self.bond(e) >= self.knobs.commit_min and self.bond(e) > 128

    def vol(self):
        return sum(map(self.bond, self.committed()))

    def level(self):
        return min(8, 1 + (self.vol() >> 7))

    def matter(self):
        return self.mass > 0 or self.vol() > 0

    def line(self, e):
        return max(1, (self.mass + (self.bond(e) >> 2)) >> 2)

    def dominant(self, pairs):
        e = max(pairs, key=lambda e: abs(self.eff(e)))
        return 2 * e + (self.eff(e) < 0) if self.eff(e) else None

    def slot(self, names, c):
        return [getattr(self, name)[c] for name in names]

    def put(self, names, c, values):
        for name, value in itertools.zip_longest(names, values if values[0] else (), fillvalue=0):
            getattr(self, name)[c] = value

    def take(self, names, c, count):
        held, *rest = self.slot(names, c)
        self.put(names, c, [held - count, *rest])

    def merge(self, c, m, mu, born, q, names=PACKET, cap=255):
        n, nu, first, p = self.slot(names[:4], c)
        total = n * nu + m * mu
        if m * mu > n * nu:
            nu, first = mu, born & 255
        count = min(cap, total // nu)
        self.heat += total - count * nu
        self.put(names, c, [count, nu, first, sign(n * p + m * q)])

    def unwind(self, need):
        if self.vol() <= self.knobs.ground_floor:
            return None
        e = min(self.committed(), key=self.bond)
        rung = max(((self.bond(e) - 1) & 3) + 1, (need + 1) >> 1)
        if rung > self.bond(e):
            return None
        self.winding[2 * e] -= rung
        self.winding[2 * e + 1] -= rung
        return 2 * rung


class Oracle:
    """Starts as a copy of a lattice."""

    def __init__(self, lattice):
        self.sides, self.seed, self.t = tuple(lattice.torus), lattice.seed, lattice.tick
        self.knobs = SimpleNamespace(**lattice.knobs)
        self.vent, self.vent_charge = (lattice.ledger()[name] for name in ("vent", "vent_charge"))
        arrays = {name: lattice.register(name) for name in REGISTERS}
        self.nodes = {
            cell: Node(knobs=self.knobs, **{n: a[cell].tolist() for n, a in arrays.items()})
            for cell in np.ndindex(self.sides)
            if sum(cell) % 2 == 0
        }

    def register(self, name):
        values = np.array([getattr(node, name) for node in self.nodes.values()])
        dense = np.zeros((*self.sides, *values.shape[1:]), int)
        dense[tuple(np.transpose(list(self.nodes)))] = values
        return dense

    def along(self, cell, c, hops=1):
        return tuple((at + hops * v) % n for at, v, n in zip(cell, V[c], self.sides, strict=True))

    def step(self):
        self.t += 1
        tubes = list(self.breaking_tubes())
        self.nodes = {cell: self.next_node(cell, tubes) for cell in self.nodes}

    def breaking_tubes(self):
        for cell, e in itertools.product(self.nodes, EDGE_PAIRS):
            behind = self.nodes[self.along(cell, 2 * e + 1)]
            if self.nodes[cell].saturated(e) and not behind.saturated(e):
                ray = (self.along(cell, 2 * e, hops) for hops in range(13))
                tube = list(itertools.takewhile(lambda at, e=e: self.nodes[at].saturated(e), ray))
                if len(tube) >= 12:
                    yield e, tube

    def next_node(self, cell, tubes):
        old = self.nodes[cell]
        node = Node(**{n: v if n == "knobs" else copy.copy(v) for n, v in vars(old).items()})
        node.draw = lambda stream: draw(self.seed, self.t, self.sides, cell, stream)
        behind = {c: self.nodes[self.along(cell, c ^ 1)] for c in EDGES}
        for c in EDGES:
            node.put(PACKET, c, behind[c].slot(PACKET, c))
            node.put(FLYING, c, [0])
        for e in (e for e, tube in tubes if cell in tube):
            node.winding[2 * e] -= 64
            node.winding[2 * e + 1] -= 64
        for c in EDGES:
            node.winding[c] += self.conducted(behind[c], old, c)[0]
            moved, rad, turn = self.conducted(old, behind[c ^ 1], c)
            node.winding[c] -= moved + rad + 4 * turn
            for d in FAN[c]:
                node.winding[d] += turn
            if rad:
                node.merge(c, 1, rad, self.t, -1 if c % 2 else 1)
        self.acks(node, behind)
        if not self.rail(node):
            self.fuse_and_decay(node)
            self.arm(node)
        self.confirms(node)
        self.emit(node)
        for e, tube in tubes:
            for end, c, recoil in (tube[0], 2 * e + 1, 8), (tube[-1], 2 * e, -8):
                if cell == end:
                    node.mass += 64 * (len(tube) - 1)
                    node.mass_flight[c] += 64
                    node.charge_flight[c] += recoil
        self.events(node, behind)
        return node

    def conducted(self, a, b, c):
        k, e = self.knobs, c // 2
        x, s = -a.eff(e) if c % 2 else a.eff(e), a.surplus(c)
        if x <= 0 or min(a.bond(e), b.bond(e)) < k.commit_min or 0 < k.rail_gate <= a.winding[c]:
            return 0, 0, 0
        if not b.saturated(e):
            return min(part(x, k.dd_shift), s), 0, 0
        rad = min(part(x, k.rad_shift), s, 255)
        return 0, rad, min(part(x, k.bend_shift), (s - rad) >> 2)

    def acks(self, node, behind):
        for c in (c for c in EDGES if behind[c].ack_left[c]):
            left, hops = behind[c].ack_left[c], behind[c].ack_hops[c]
            if others := [e for e in node.committed() if e != c // 2]:
                e = min(others, key=node.bond)
                node.winding[max(2 * e, 2 * e + 1, key=node.winding.__getitem__)] -= 1
                node.winding[max(c, c ^ 1, key=node.winding.__getitem__)] += 1
            if left > 1:
                node.ack_left[c], node.ack_hops[c] = left - 1, hops
            elif node.matter():
                node.bond_dist[c // 2 - 3] = hops

    def rail(self, node):
        d = node.dominant(EDGE_PAIRS)
        if d is None or not node.winding[d] >= self.knobs.rail_gate > 0:
            return False
        for c in EDGES:
            if c != d and node.packet[c]:
                node.merge(d, *node.slot(PACKET, c))
                node.put(PACKET, c, [0])
        return True

    def fuse_and_decay(self, node):
        for c in () if node.matter() else range(6, 18, 2):
            k, nu = min(node.packet[c : c + 2]), sum(node.packet_nu[c : c + 2])
            if k and nu >= self.knobs.fusion_wall:
                node.heat += k * nu & 1
                for member, way in (c, 1), (c + 1, -1):
                    node.take(PACKET, member, k)
                    node.mass_flight[member] += k * nu >> 1
                    node.charge_flight[member] += way * min(127, k * nu >> 4)
        density = len(node.committed())
        for c in (c for c in EDGES if node.packet[c]):
            lost = node.packet[c] * density >> 8 or int(node.draw(c)[0] & 7 == 0)
            node.heat += lost * node.packet_nu[c]
            node.take(PACKET, c, lost)

    def arm(self, node):
        k, deflected, level = self.knobs, [], node.level()
        for c in (c for c in EDGES if node.packet[c]):
            (_, nu, born, parity), (_, r1, r2, r3) = node.slot(PACKET, c), node.draw(c)
            age = (self.t - born) & 255
            f = nu * age & 255
            if r1 % k.catch_gate >= level or (k.phase_gate and min(f, 256 - f) > k.phase_gate):
                continue
            node.take(PACKET, c, 1)
            if node.incip[c] == 4:
                ways = FAN[c] if r2 & 255 < k.deflect_align else [d for d in EDGES if d != c]
                deflected.append((ways[r3 % len(ways)], 1, nu, born, parity))
                continue
            node.heat += max(0, nu - 127)
            node.merge(c, 1, min(nu, 127), self.t, parity, OFFER, 4)
            node.incip_hops[c] = max(1, min(40, age))
            node.incip_stim[c] = int(level >= 2 and node.incip_nu[c] == node.line(c // 2))
        for packet in deflected:
            node.merge(*packet)

    def confirms(self, node):
        made = 0
        for c in (6 + (self.t + j) % 12 for j in range(12)):
            age = (self.t - node.incip_born[c]) & 255
            if not node.incip[c] or not age:
                continue
            if node.draw(c)[0] >> 8 < self.knobs.par_flip:
                node.incip_par[c] *= -1
            while node.incip[c] and made < self.knobs.confirm_cap and node.matter():
                if node.incip_nu[c] % node.line(c // 2):
                    break
                self.confirm(node, c)
                made += 1
            if age >= 6:
                node.heat += node.incip[c] * node.incip_nu[c]
                node.put(OFFER, c, [0])

    def confirm(self, node, c):
        k, w, (_, nu, _, parity, stim, hops) = self.knobs, node.winding, node.slot(OFFER, c)
        node.take(OFFER, c, 1)
        if not node.ack_left[c ^ 1]:
            node.ack_left[c ^ 1] = node.ack_hops[c ^ 1] = hops
        if stim and (shed := node.unwind(nu)):
            node.merge(c, 2, nu, self.t, parity)
            node.heat += shed - nu
            return
        e = c // 2
        if node.saturated(e):
            free = [pair for pair in PAIRS if not node.saturated(pair)]
            e = max(free, key=lambda pair: abs(node.eff(pair)), default=e)
        top = sorted((p for p in node.committed() if p != e), key=lambda p: -node.bond(p))[:2]
        share = nu * k.vol_share >> 8 if top else 0
        amounts = [share - (share >> 1), share >> 1] if len(top) == 2 else [share]
        for pair, amount in zip(top, amounts, strict=False):
            w[2 * pair + (node.eff(pair) < 0)] += amount
        favoured = 2 * e + {1: 0, -1: 1, 0: c & 1 ^ (k.dir_bias < 0)}[parity]
        small = (nu - share) * (256 - abs(k.dir_bias)) >> 9
        big = nu - share - small
        w[favoured] += big
        w[favoured ^ 1] += small
        if (d := node.dominant(PAIRS)) is not None:
            fed = min(big, abs(node.eff(d // 2)) * nu >> 9)
            w[favoured] -= fed
            w[d] += fed
        d = node.dominant(EDGE_PAIRS)
        if d is not None and (toll := min(nu * k.chain_share >> 8, node.surplus(d))):
            w[d] -= toll
            node.merge(d, 1, toll, self.t, -1 if d % 2 else 1)

    def emit(self, node):
        r0, r1, _, _ = node.draw(0)
        if node.level() < 2 or r0 & 3:
            return
        if 0 < 8 * node.mass < 2 * node.vol():
            node.mass += node.unwind(0) or 0
            return
        if bonded := [e for e in EDGE_PAIRS if node.bond_dist[e - 3]]:
            e = min(bonded, key=lambda e: node.bond_dist[e - 3])
            c = 2 * e + {1: 0, -1: 1, 0: r1 & 1}[sign(node.eff(e))]
        else:
            c = node.dominant(EDGE_PAIRS) or 6 + r1 % 12
        need = min(127, node.line(c // 2)) if self.knobs.res_emit else 0
        if shed := node.unwind(need):
            nu, parity = need or shed >> 1, sign(node.dd(c // 2))
            node.merge(c, 1, nu, self.t, parity)
            node.winding[c // 2 * 2 + (parity < 0)] -= abs(parity)
            node.heat += shed - nu + abs(parity)

    def events(self, node, behind):
        matter = node.matter()
        for c in EDGES:
            mass, charge = behind[c].mass_flight[c], behind[c].charge_flight[c]
            if matter:
                parked = clamp(node.charge + charge) - node.charge
                node.mass, node.charge = node.mass + mass, node.charge + parked
                mass, charge = 0, charge - parked
            node.mass_flight[c] += mass
            node.charge_flight[c] += charge
        if matter and (d := node.dominant(EDGE_PAIRS)) is not None:
            node.charge_flight[d] += int(node.charge / 16)
            node.charge -= int(node.charge / 16)
        if matter:
            pull = sum((other.phase - node.phase + 128) % 256 - 128 for other in behind.values())
            node.phase = (node.phase + int(pull / 16)) % 256
        for values in node.winding, node.mass_flight:
            node.heat += sum(max(0, value - 65535) for value in values)
            values[:] = [min(value, 65535) for value in values]
        node.heat, node.mass = node.heat + max(0, node.mass - 65535), min(node.mass, 65535)
        node.charge += sum(value - clamp(value) for value in node.charge_flight)
        node.charge_flight = list(map(clamp, node.charge_flight))
        self.vent_charge += node.charge - clamp(node.charge)
        kept = min(node.heat - (node.heat >> 7), 65535)
        self.vent, node.heat, node.charge = self.vent + node.heat - kept, kept, clamp(node.charge)
