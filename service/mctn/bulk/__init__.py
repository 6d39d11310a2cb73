"""Score files, folders and tables of any size.

sources → batches → workers (read, score, format) → an output that survives a kill
"""
