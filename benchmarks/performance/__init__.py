"""The parts of speed.py.

rows (serving, volume, footprint) → contenders → bench (servers, traffic) → figures → page
"""
