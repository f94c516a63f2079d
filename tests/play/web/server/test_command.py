"""`golf play --web` as a process of its own."""

import os
import queue
import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx2

from tests.support.cli import golf, refusal

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from golf_env.cli import main; main()"


def test_it_serves_the_command_lines_game_without_torch_until_interrupted():
    arguments = ["play", "--web", "--no-browser", "--port", "0", "--rules", "mini", "--vs", "random"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WITHOUT_TORCH, *arguments], **pipes) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/\w+/", server.stdout.readline())[0]
            lobby = httpx2.get(f"{url}api/lobby", timeout=60, trust_env=False).json()
            server.send_signal(signal.SIGINT)
            _, errors = server.communicate(timeout=60)
        finally:
            server.kill()
    assert (server.returncode, errors) == (0, "")
    assert (lobby["preset"], [seat["agent"] for seat in lobby["seats"]]) == ("mini", ["human", "random"])


def test_the_secret_outlasts_a_restart_and_reaches_the_browser_by_a_private_file(monkeypatch, data_folder):
    asked, opened = queue.Queue(), []

    def look_at_the_file(listeners):
        file = Path(url2pathname(urlsplit(argument := asked.get(timeout=60)).path))
        opened.append((argument, file, file.read_text(), file.stat().st_mode))

    def start():
        out = golf("play", "--web", "--port", "0", "--rules", "mini").out
        return re.search(r"http://127\.0\.0\.1:\d+/(\w{32})/", out)

    monkeypatch.setattr("webbrowser.open", asked.put)
    monkeypatch.setattr(
        "golf_env.play.web.server.listening.build_server", lambda _: SimpleNamespace(run=look_at_the_file)
    )
    url, secret = start().group(0, 1)
    argument, file, page, mode = opened[0]
    assert secret not in argument and url in page and not file.exists()
    assert os.name == "nt" or not (mode | (data_folder / "web-secret").stat().st_mode) & 0o077
    assert start()[1] == secret
    (data_folder / "web-secret").unlink()
    assert start()[1] != secret


def test_an_unusable_agent_is_refused_before_serving():
    assert "missing.onnx" in refusal("play", "--web", "--no-browser", "--port", "0", "--vs", "missing.onnx")
