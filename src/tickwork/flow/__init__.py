"""Topology and time, with no domain in them."""

from tickwork.flow.graph import UNGATED, UNREACHED, FlowGraph
from tickwork.flow.schedule import Schedule

__all__ = ["UNGATED", "UNREACHED", "FlowGraph", "Schedule"]
