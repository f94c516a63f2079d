"""`golf play --web` as a process of its own."""

import re
import signal
import subprocess
import sys

import httpx2

from tests.support.cli import refusal

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from golf_env.cli import main; main()"


def test_it_serves_the_command_lines_game_without_torch_until_interrupted():
    arguments = ["play", "--web", "--no-browser", "--port", "0", "--rules", "mini", "--vs", "random"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WITHOUT_TORCH, *arguments], **pipes) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            lobby = httpx2.get(f"{url}api/lobby", timeout=60, trust_env=False).json()
            server.send_signal(signal.SIGINT)
            _, errors = server.communicate(timeout=60)
        finally:
            server.kill()
    assert (server.returncode, errors) == (0, "")
    assert (lobby["preset"], [seat["agent"] for seat in lobby["seats"]]) == ("mini", ["human", "random"])


def test_an_unusable_agent_is_refused_before_serving():
    assert "missing.onnx" in refusal("play", "--web", "--no-browser", "--port", "0", "--vs", "missing.onnx")
