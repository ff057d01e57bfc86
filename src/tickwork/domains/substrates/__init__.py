"""The domains in the world language: their forms, verbs, facts, measures, events and views."""
