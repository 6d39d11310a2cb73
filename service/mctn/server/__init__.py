"""The HTTP server. A request passes through these modules in order:

connection → app → bodies → prediction_route (submissions) or inference_route (tensors)
→ scheduler → batcher or long_jobs → runner
"""
