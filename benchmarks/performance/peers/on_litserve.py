"""python on_litserve.py SCORER PATH "batch N[, fast queue]" PORT"""

import sys

import litserve
from scorers import SCORERS

_, SCORER, PATH, SETTING, PORT = sys.argv
BATCH = int(SETTING.split(",")[0].split()[1])


class Api(litserve.LitAPI):
    def setup(self, device):
        self.score = SCORERS[SCORER](PATH)

    def decode_request(self, request):
        return request["text"]

    def predict(self, inputs):
        return self.score(inputs) if BATCH > 1 else self.score([inputs])[0]

    def encode_response(self, output):
        return {"score": output}


if __name__ == "__main__":
    api = Api(max_batch_size=BATCH, batch_timeout=0.01 if BATCH > 1 else 0)
    server = litserve.LitServer(api, "cpu", devices=1, fast_queue="fast queue" in SETTING)
    server.run("127.0.0.1", PORT, log_level="error", generate_client_file=False)
