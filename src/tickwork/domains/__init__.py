"""Thin layers over `flow`: reach, messages, economy, machine work and detection."""

from tickwork.domains.access import Access, Refused
from tickwork.domains.detection import Detection
from tickwork.domains.economy import OUTSIDE, Economy
from tickwork.domains.machine_work import Token, WorkGrid
from tickwork.domains.messages import Channel, Messages
from tickwork.domains.reach import Reach

__all__ = [
    "OUTSIDE",
    "Access",
    "Channel",
    "Detection",
    "Economy",
    "Messages",
    "Reach",
    "Refused",
    "Token",
    "WorkGrid",
]
