"""JupyterLab on loopback, in a headless Chromium that is driven through its DevTools protocol."""

import base64
import json
import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import websocket

from support import PATIENCE, wait_for

CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --no-proxy-server --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-port=0""".split()
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27}
SHIFT = 8


def start(test, command, log, **options):
    with open(log, "w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, stdin=subprocess.DEVNULL, **options)
    test.addCleanup(process.wait)
    test.addCleanup(process.terminate)


def start_lab(test, notebooks):
    """Serves a folder, with settings of its own, and returns a format for a notebook's address."""
    home, token = test.folder(), secrets.token_hex()
    env = {**os.environ, "JUPYTER_CONFIG_DIR": str(home), "JUPYTER_RUNTIME_DIR": str(home), "JUPYTER_TOKEN": token}
    command = [
        sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser",
        f"--notebook-dir={notebooks}", "--LabApp.news_url=", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    settings = home / "lab/user-settings/@jupyterlab"
    for name, values in {
        "apputils-extension/notification": {"fetchNews": "false"},
        # Cells that are out of sight must be in the page too.
        "notebook-extension/tracker": {"windowingMode": "none"},
    }.items():
        path = settings / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    start(test, command, home / "log", env=env)
    wait_for(lambda: "is running at" in (home / "log").read_text(), (home / "log").read_text)
    server = json.loads(next(home.glob("jpserver-*.json")).read_text())
    return f"http://127.0.0.1:{server['port']}/lab/tree/{{}}?token={token}"


class Page:
    def __init__(self, test, width=1100, height=900):
        chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        test.assertTrue(chromium, "this test needs chromium on the PATH")
        profile = test.folder()
        command = [chromium, *CHROMIUM_FLAGS, f"--user-data-dir={profile}", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        start(test, [*command, "about:blank"], profile / "log")
        address = profile / "DevToolsActivePort"
        wait_for(lambda: address.exists() and len(address.read_text().split()) == 2, (profile / "log").read_text)
        port, path = address.read_text().split()
        self.socket = websocket.create_connection(f"ws://127.0.0.1:{port}{path}", PATIENCE, suppress_origin=True, http_no_proxy=["127.0.0.1"])
        test.addCleanup(self.socket.close)
        self.calls, self.session = 0, {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        self.call("Page.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(width, height)

    def send(self, method, **params):
        self.calls += 1
        self.socket.send(json.dumps({"id": self.calls, "method": method, "params": params, **self.session}))
        return self.calls

    def call(self, method, **params):
        sent = self.send(method, **params)
        while (reply := json.loads(self.socket.recv())).get("id") != sent:
            if reply.get("method") == "Page.javascriptDialogOpening":
                self.send("Page.handleJavaScriptDialog", accept=True)
        return reply.get("result", {})

    def evaluate(self, script):
        """The script's value, or None if it throws, as it may while a page loads."""
        reply = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        return None if "exceptionDetails" in reply else reply.get("result", {}).get("value")

    def wait(self, script):
        wait_for(lambda: self.evaluate(f"Boolean({script})"), lambda: f"{script}\nis false on:\n{self.evaluate('document.body.innerText')}")

    def see(self, selector, text=""):
        self.wait(f"[...document.querySelectorAll({json.dumps(selector)})].some(e => e.textContent.includes({json.dumps(text)}))")

    def count(self, selector):
        return self.evaluate(f"document.querySelectorAll({json.dumps(selector)}).length")

    def click(self, selector):
        self.see(selector)
        x, y = self.evaluate(f"(r => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector({json.dumps(selector)}).getBoundingClientRect())")
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def press(self, key, modifiers=0):
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key, windowsVirtualKeyCode=KEY_CODES[key], modifiers=modifiers)

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def screenshot(self, path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
