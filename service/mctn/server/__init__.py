"""The HTTP server. A request passes through its parts in this order:

    process ─ http ─ app ─ routes ─ bodies ─ scoring ─ (mctn.engine)

`monitoring` has the logs and the metrics, and `settings` what an operator can choose.
"""
