"""HTTP itself: connections and their deadlines, one request with its answer, and refusals."""
