"""One file for each door. A route that scores takes a request's body, and gives headers and a
body for its 200. The others are FastAPI's."""
