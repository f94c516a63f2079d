"""The environment stands without the training stack."""

import subprocess
import sys


def test_importing_golf_env_loads_no_torch() -> None:
    code = "import sys, golf_env; print([m for m in ('torch', 'golf_training') if m in sys.modules])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "[]"
