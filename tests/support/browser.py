#!/usr/bin/python3
"""Opens a page in headless Chromium, and follows the steps on standard input, one a line.

Usage: browser.py FILE
  open [dark] [grey] [jenkins]                as Jenkins serves it, scripts and styles are blocked
  click SELECTOR | hover SELECTOR | type SELECTOR TEXT
  press KEY...                                such as ENTER or ARROW_DOWN
  width PIXELS                                of the window, from now on
  back                                        leaves for another page, and comes back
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
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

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


def actions(browser: Any) -> Any:
    return ActionChains(browser)  # type: ignore[no-untyped-call]


def start_browser() -> Any:
    options: Any = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = """headless disable-gpu disable-quic no-first-run disable-background-networking
        disable-component-update disable-sync disable-dev-shm-usage no-proxy-server
        disable-features=BackForwardCache window-size=1240,900""".split()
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


def resize(browser: Any, width: int, height: int) -> None:
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)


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
    elif verb == "hover":
        actions(browser).move_to_element(browser.find_element("css selector", rest)).perform()
    elif verb == "press":
        actions(browser).send_keys(*(getattr(Keys, key) for key in rest.split())).perform()
    elif verb == "width":
        resize(browser, int(rest), 900)
    elif verb == "back":
        browser.get(address + "/page?other")
        browser.back()
    elif verb == "print":
        if "jenkins" not in browser.current_url:  # Lets the page's own timers run.
            browser.execute_async_script("setTimeout(arguments[0], 20)")
        print(browser.execute_script("return " + rest))
    elif verb == "requests":
        print(other_requests(browser, address))
    else:
        file, height = rest.split()
        resize(browser, browser.execute_script("return innerWidth"), int(height))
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
