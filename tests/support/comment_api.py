"""Runs a command beside a loopback stand-in for GitHub's comment API.

Usage: comment_api.py COMMENTS.json COMMAND...
The command gets the address in API_URL. The token "writer" may write; "reader" may only read.
"""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlparse

STORE = Path(sys.argv[1])


class Handler(BaseHTTPRequestHandler):
    def answer(self) -> tuple[int, Any]:
        comments = json.loads(STORE.read_text())
        url = urlparse(self.path)
        token = self.headers.get("Authorization", "").split(" ")[-1]
        listing = re.fullmatch(r"/repos/[^/]+/[^/]+/issues/1/comments", url.path)
        single = re.fullmatch(r"/repos/[^/]+/[^/]+/issues/comments/(\d+)", url.path)
        if token not in ("reader", "writer"):
            return 401, {}
        if self.command == "GET" and listing:
            query = parse_qs(url.query)
            size = int(query.get("per_page", ["30"])[0])
            first = (int(query.get("page", ["1"])[0]) - 1) * size
            return 200, comments[first:first + size]
        if self.command == "GET" or token != "writer":
            return 403, {}

        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if len(body) > 65536:
            return 422, {}
        if self.command == "POST" and listing:
            comments.append({"id": len(comments), "user": {"type": "Bot"}, "body": body})
        elif self.command == "PATCH" and single:
            comments[int(single[1])]["body"] = body
        else:
            return 404, {}
        STORE.write_text(json.dumps(comments))
        return 200, {}

    def respond(self) -> None:
        status, content = self.answer()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    do_GET = do_POST = do_PATCH = respond


def main() -> int:
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    return subprocess.call(sys.argv[2:], env={**os.environ, "API_URL": address})


if __name__ == "__main__":
    sys.exit(main())
