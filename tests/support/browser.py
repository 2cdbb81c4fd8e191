#!/usr/bin/python3
"""Opens a page in headless Chromium, and follows the steps on standard input, one a line.

Usage: browser.py FILE
  open [dark] [grey] [jenkins]                as Jenkins serves it, scripts and styles are blocked
  click SELECTOR | type SELECTOR TEXT
  print EXPRESSION                            prints the value of some JavaScript
  requests                                    prints what else the page asked for
  screenshot FILE HEIGHT
"""

import json
import os
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

JENKINS_POLICY = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"


class PageServer(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        if "jenkins" in self.path:
            self.send_header("Content-Security-Policy", JENKINS_POLICY)
        self.end_headers()
        self.wfile.write(Path(sys.argv[1]).read_bytes())

    def log_message(self, *_: Any) -> None:
        pass


def start_browser() -> Any:
    options: Any = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = """headless disable-gpu disable-quic no-first-run disable-background-networking
        disable-component-update disable-sync disable-dev-shm-usage no-proxy-server
        window-size=1240,900""".split()
    flags.append("host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"performance": "ALL"})
    return webdriver.Chrome(service=Service(str(shutil.which("chromedriver"))), options=options)


def open_page(browser: Any, address: str, modes: list[str]) -> None:
    scheme = {"name": "prefers-color-scheme", "value": "dark" if "dark" in modes else "light"}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
    sight = "achromatopsia" if "grey" in modes else "none"
    browser.execute_cdp_cmd("Emulation.setEmulatedVisionDeficiency", {"type": sight})
    browser.get(f"{address}/page?{'jenkins' if 'jenkins' in modes else ''}")


def other_requests(browser: Any, address: str) -> list[str]:
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    sent = [each["params"] for each in events if each["method"] == "Network.requestWillBeSent"]
    urls = [each["request"]["url"] for each in sent if each["documentURL"].startswith(address)]
    return [url for url in urls if not url.startswith((address + "/page?", "data:"))]


def follow(browser: Any, address: str, step: str) -> None:
    verb, _, rest = step.partition(" ")
    if verb == "open":
        open_page(browser, address, rest.split())
    elif verb == "click":
        browser.find_element("css selector", rest).click()
    elif verb == "type":
        selector, text = rest.split(" ", 1)
        browser.find_element("css selector", selector).send_keys(text)
    elif verb == "print":
        print(browser.execute_script("return " + rest))
    elif verb == "requests":
        print(other_requests(browser, address))
    else:
        file, height = rest.split()
        browser.set_window_size(1240, int(height))
        browser.save_screenshot(file)


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), PageServer)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    browser = start_browser()
    try:
        for step in filter(None, map(str.strip, sys.stdin)):
            follow(browser, f"http://127.0.0.1:{server.server_port}", step)
    finally:
        browser.quit()


if __name__ == "__main__":
    main()
