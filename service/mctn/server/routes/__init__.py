"""One file for each door.

A route that scores takes a request's body, and gives the headers and body of its 200. FastAPI
serves the others.
"""
