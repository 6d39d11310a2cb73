"""From turns to sentences, and from their predictions to speakers, topics and calls.

Nothing here knows a model. mctn.pipeline takes the steps in order:

turns → sentences, questions → (the model) → tally → speakers, roles, topics → state
"""
