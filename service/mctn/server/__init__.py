"""The HTTP server. A request passes through these modules in order:

connection → app → exchange → submissions (or tensors) → scheduler → batcher → prediction_route
"""
