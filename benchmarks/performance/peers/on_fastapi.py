"""python on_fastapi.py SCORER PATH "def|async def" PORT"""

import sys

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from scorers import SCORERS

_, SCORER, PATH, SETTING, PORT = sys.argv
score = SCORERS[SCORER](PATH)


class Request(BaseModel):
    text: str | None = None
    glove: list[list[float]] | None = None


class Answer(BaseModel):
    score: float


def in_a_thread(request: Request) -> Answer:
    return Answer(score=score([request.text or request.glove])[0])


async def on_the_loop(request: Request) -> Answer:
    return in_a_thread(request)


app = FastAPI()
app.post("/predict")(in_a_thread if SETTING == "def" else on_the_loop)
uvicorn.run(app, host="127.0.0.1", port=int(PORT), log_level="error", access_log=False)
