"""The parts of speed.py.

rows (serving, volume, feature, footprint) → contenders → bench (servers, traffic) → figures → page
"""
