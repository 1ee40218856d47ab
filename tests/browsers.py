"""Running a script over pages in a real browser, through a server on loopback."""

import json
import os
import shutil
import signal
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

QUIET_FIREFOX = {
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
}
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find(browser):
    return shutil.which(browser) or shutil.which(f"{browser}-esr")


def _command(browser, profile):
    if browser == "firefox":
        lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in QUIET_FIREFOX.items()]
        (profile / "user.js").write_text("\n".join(lines))
        return [find(browser), "--headless", "--no-remote", "--profile", profile]
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    options = [f"--user-data-dir={profile}", "--remote-debugging-port=0"]  # keeps it open
    return [find(browser), "--headless", *QUIET_CHROMIUM, *as_root, *options]


def measure(browser, folder, frames, script):
    """The script's result for each (page, width), where `page` and `view` are its own."""
    answers = Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            answers.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

        def log_message(self, *_):
            pass

    tags = "".join(
        f'<iframe src="{page}" width="{width}" height="768"></iframe>' for page, width in frames
    )
    (folder / f"{browser}.html").write_text(
        f"""{tags}<script>onload = () => fetch("/", {{method: "POST", body: JSON.stringify(
            [...document.querySelectorAll("iframe")].map(frame => {{
                const page = frame.contentDocument, view = frame.contentWindow; {script} }}))}})
        </script>"""
    )
    (folder / browser).mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/{browser}.html"
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [*_command(browser, folder / browser), address]
        with subprocess.Popen(command, start_new_session=True, **silent) as process:
            try:
                return dict(zip(frames, answers.get(timeout=120), strict=True))
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                server.shutdown()
