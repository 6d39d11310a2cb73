"""Score files, folders and tables of any size.

inputs → a plan → batches → workers (read, score, lay out) → an output that survives a kill
"""
