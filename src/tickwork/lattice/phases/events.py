"""Phase 7, macroscopic events: mass and charge move, and the registers narrow for storage."""

from tickwork.core.kernel import kernel
from tickwork.lattice.phases.derived import dominant_edge
from tickwork.lattice.storage.geometry import CHANNELS, NONE, edges
from tickwork.lattice.storage.lanes import Lanes, Mask, magnitude, minimum, some, where, within
from tickwork.lattice.storage.registers import FLIGHT_CHARGE, FULL, MOST_CHARGE, PHASE, Nodes, Tally
from tickwork.lattice.storage.tiles import members

DRAIN = 7
"""On each tick, `heat >> DRAIN` is vented."""


@kernel(inline=True)
def _sixteenth(value: Lanes) -> Lanes:
    """Rounded toward zero."""
    return where(value < 0, value + 15, value) >> 4


@kernel
def land_flights(nodes: Nodes, channels: int, matter: Mask) -> None:
    """Matter parks the mass that arrives, and the charge that fits. The rest flies on."""
    for channel in members(channels):
        flight = nodes.flight_behind[channel]
        mass, charge = flight & FULL, flight >> FLIGHT_CHARGE
        parked_mass = where(matter, mass, 0)
        parked_charge = where(matter, within(nodes.charge + charge, MOST_CHARGE) - nodes.charge, 0)
        nodes.mass += parked_mass
        nodes.charge += parked_charge
        nodes.mass_flight[channel] += mass - parked_mass
        nodes.charge_flight[channel] += charge - parked_charge


@kernel
def drift_charge(nodes: Nodes, matter: Mask) -> None:
    if some(matter & (magnitude(nodes.charge) >= 16)):
        downhill = dominant_edge(nodes)
        drift = where(matter & (downhill != NONE), _sixteenth(nodes.charge), 0)
        nodes.charge -= drift
        for channel in edges():
            nodes.charge_flight[channel] += where(downhill == channel, drift, 0)


@kernel
def relax_phase(nodes: Nodes, matter: Mask) -> None:
    pull = 0
    for channel in edges():
        pull += (((nodes.advert_behind[channel] >> PHASE) - nodes.phase + 128) & 255) - 128
    nodes.phase = (nodes.phase + where(matter, _sixteenth(pull), 0)) & 255


@kernel(inline=True)
def _spill(nodes: Nodes, energy: Lanes) -> Lanes:
    """What fits in a register. The rest is heat."""
    nodes.heat += energy - minimum(energy, FULL)
    return minimum(energy, FULL)


@kernel
def narrow_matter(nodes: Nodes) -> None:
    for channel in range(CHANNELS):
        nodes.winding[channel] = _spill(nodes, nodes.winding[channel])
    nodes.mass = _spill(nodes, nodes.mass)


@kernel
def narrow_flights(nodes: Nodes, channels: int) -> None:
    for channel in members(channels):
        nodes.mass_flight[channel] = _spill(nodes, nodes.mass_flight[channel])
        flying = nodes.charge_flight[channel]
        nodes.charge_flight[channel] = within(flying, MOST_CHARGE)
        nodes.charge += flying - within(flying, MOST_CHARGE)


@kernel
def drain(nodes: Nodes) -> None:
    charge = within(nodes.charge, MOST_CHARGE)
    heat = minimum(nodes.heat - (nodes.heat >> DRAIN), FULL)
    nodes.tally[Tally.VENT_CHARGE] += nodes.charge - charge
    nodes.tally[Tally.VENT] += nodes.heat - heat
    nodes.charge, nodes.heat = charge, heat
