"""python on_mosec.py SCORER PATH "batch N" PORT"""

import os
import sys

from scorers import SCORERS

_, SCORER, PATH, SETTING, PORT = sys.argv
BATCH = int(SETTING.split()[1])
os.environ.update(
    MOSEC_ADDRESS="127.0.0.1", MOSEC_PORT=PORT, MOSEC_TIMEOUT="30000", MOSEC_LOG_LEVEL="error"
)

from mosec import Server, Worker  # noqa: E402 (It reads its settings as it is imported.)


class Inference(Worker):
    def __init__(self):
        super().__init__()
        self.score = SCORERS[SCORER](PATH)

    def forward(self, data):
        if BATCH == 1:
            return {"score": self.score([data["text"]])[0]}
        return [{"score": score} for score in self.score([request["text"] for request in data])]


if __name__ == "__main__":
    server = Server()
    # A millisecond is the shortest wait that it offers.
    server.append_worker(Inference, max_batch_size=BATCH, max_wait_time=1, route="/predict")
    server.run()
