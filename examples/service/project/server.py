"""Answers each request with a digest of its path. The port is the only argument."""

import hashlib
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROUNDS = 100


def digest_of(text: str) -> bytes:
    digest = text.encode()
    for _ in range(ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return digest


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        body = digest_of(self.path)
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
