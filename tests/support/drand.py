"""A drand chain whose key the tests hold, and a relay for it on loopback."""

import json
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from ledger.beacon import QUICKNET, Chain

_SECRET = Scalar(20261225)
#: Under quicknet's hash, so that `beacon = "drand"` finds it.
CHAIN = Chain(QUICKNET.hash, (G2Point() * _SECRET).to_compressed_bytes(), QUICKNET.genesis, QUICKNET.period)


def signature(round):
    message = sha256(round.to_bytes(8, "big")).digest()
    return (
        G1Point.hash_to_curve(message, b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_") * _SECRET
    ).to_compressed_bytes()


def true_answer(round):
    return 200, json.dumps({"round": round, "signature": signature(round).hex()})


class Relay:
    def __init__(self):
        #: From a round to a status and a body.
        self.answer = true_answer
        self.asked = []
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                chain, _, round = self.path.strip("/").split("/")
                relay.asked.append(int(round))
                status, body = relay.answer(int(round)) if chain == CHAIN.hash.hex() else (404, "")
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
