"""Runs graphs, and shares them between many callers. Nothing here knows about HTTP.

scheduler ─┬─ batcher (short jobs) ─┬─ scorer (pace) ─ … ─ graph ─ runtime
           └─ turns (long jobs) ────┘
"""
