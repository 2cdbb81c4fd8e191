"""Runs a command beside a loopback stand-in for GitHub's comments and releases.

Usage: github_stand_in.py FOLDER COMMAND...
The command gets the address in API_URL. FOLDER has comments.json, and may have pulls.json and the
files of a release/. The token "writer" may write, and "reader" may only read. With "unlucky", the
first request is rate-limited, and the first comment is stored but answered with a failure. With
"locked", no comment is valid.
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

FOLDER = Path(sys.argv[1])
STORE = FOLDER / "comments.json"
MISHAPS = {429, 502}
ASSET = re.compile(r"/local/perfgate/releases/download/v([\d.]+)/(perfgate-\1-[^/]+)")


class Handler(BaseHTTPRequestHandler):
    def answer(self) -> tuple[int, Any]:
        comments = json.loads(STORE.read_text())
        url = urlparse(self.path)
        token = self.headers.get("Authorization", "").split(" ")[-1]
        listing = re.fullmatch(r"/repos/[^/]+/[^/]+/issues/1/comments", url.path)
        single = re.fullmatch(r"/repos/[^/]+/[^/]+/issues/comments/(\d+)", url.path)
        if token not in ("reader", "writer", "unlucky", "locked"):
            return 401, {}
        if token == "unlucky" and 429 in MISHAPS:
            MISHAPS.remove(429)
            return 429, {}
        if self.command == "GET" and url.path.endswith("/pulls"):
            pulls = json.loads((FOLDER / "pulls.json").read_text())
            wanted = parse_qs(url.query)["head"]
            return 200, [pull for pull in pulls if pull["head"]["label"] in wanted]
        if self.command == "GET" and listing:
            query = parse_qs(url.query)
            size = int(query.get("per_page", ["30"])[0])
            first = (int(query.get("page", ["1"])[0]) - 1) * size
            return 200, comments[first:first + size]
        if self.command == "GET" or token == "reader":
            return 403, {}

        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if len(body) > 65536 or token == "locked":
            return 422, {"message": "Validation Failed"}
        if self.command == "POST" and listing:
            comments.append({"id": len(comments), "user": {"type": "Bot"}, "body": body})
        elif self.command == "PATCH" and single:
            comments[int(single[1])]["body"] = body
        else:
            return 404, {}
        STORE.write_text(json.dumps(comments))
        if token == "unlucky" and 502 in MISHAPS:
            MISHAPS.remove(502)
            return 502, {}
        return 200, {}

    def download(self, name: str) -> tuple[int, bytes]:
        file = FOLDER / "release" / name
        return (200, file.read_bytes()) if file.exists() else (404, b"")

    def respond(self) -> None:
        if asset := ASSET.fullmatch(self.path):
            status, body = self.download(asset[2])
        else:
            status, content = self.answer()
            body = json.dumps(content).encode()
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = respond


def main() -> int:
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    return subprocess.call(sys.argv[2:], env={**os.environ, "API_URL": address})


if __name__ == "__main__":
    sys.exit(main())
