"""Random lattices, with every register in use and many at their limits."""

import numpy as np

from tickwork import Lattice
from tickwork.lattice.knobs import KNOBS
from tickwork.lattice.storage.geometry import CHANNELS, EDGES


def random_knobs(rng):
    """Each knob is at its default, at an end of its range, or low enough in it to matter."""
    return {
        name: int(rng.choice([usual, usual, low, high, rng.integers(low, min(high, 600) + 1)]))
        for name, (usual, low, high) in KNOBS.items()
    }


def chaos(seed, sides=8, share=1.0, threads=1):
    rng = np.random.default_rng(seed)
    lattice = Lattice(sides, seed, threads, **random_knobs(rng))
    lattice.tick = int(rng.choice([0, 252, 70_000]))
    nodes = np.array([cell for cell in np.ndindex(lattice.torus) if sum(cell) % 2 == 0])
    nodes = nodes[rng.random(len(nodes)) < share]

    def fill(cells, channel=None, **ranges):
        values = {name: edgy(*span, len(cells)) for name, span in ranges.items()}
        lattice.write(cells, channel, **values)

    def edgy(low, usual, high, count):
        kind, values = rng.random(count), rng.integers(low, usual + 1, count)
        return np.where(kind < 0.04, high, np.where(kind < 0.08, low, values))

    def some(part):
        return nodes[rng.random(len(nodes)) < part]

    matter, thin = some(0.4), some(0.2)
    for channel in range(CHANNELS):
        fill(matter, channel, winding=(0, 200, 65535 if seed % 2 else 200))
        fill(thin[rng.random(len(thin)) < 0.3], channel, winding=(0, 70, 70))
    fill(some(0.1), mass=(0, 20, 65535))
    fill(some(0.5), heat=(0, 300, 65535), charge=(-127, 127, 127), phase=(0, 255, 255))
    born, parity, loud = (0, 255, 255), (-1, 1, 1), 255 if seed % 3 else 12
    for c in EDGES:
        packets = {"packet": (1, 40, 255), "packet_nu": (1, loud, 255)}
        offers = {"incip": (1, 4, 4), "incip_nu": (1, 12, 127), "incip_hops": (1, 3, 40)}
        fill(some(0.6), c, **packets, packet_born=born, packet_par=parity)
        fill(some(0.3), c, **offers, incip_born=born, incip_par=parity, incip_stim=(0, 1, 1))
        fill(some(0.03), c, mass_flight=(0, 8, 65535), charge_flight=(-127, 127, 127))
        fill(some(0.1), c, ack_left=(1, 3, 40), ack_hops=(1, 40, 40))
    return lattice
