"""The domains in the world language: their forms, verbs, facts, measures, events and views."""

from tickwork.domains.substrates.domain import Domain
from tickwork.domains.substrates.verbs import checking, each_row

__all__ = ["Domain", "checking", "each_row"]
