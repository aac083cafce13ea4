"""A real, very small model. `python -m tests.smol` downloads it; the tests never do."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

FOLDER = (Path(__file__).parents[1] / ".models" / "smol").resolve()  # Ollama follows no links.


def require(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {what}.")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def ollama_server(home):
    """Serves the model as `smol`, and yields the address."""
    require(shutil.which("ollama") and FOLDER.exists(), "`ollama` on the PATH and `make model`")
    address = f"http://127.0.0.1:{free_port()}"
    variables = os.environ | {"HOME": str(home), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    variables["OLLAMA_MODELS"] = str(home / "models")
    quiet = {"env": variables, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["ollama", "serve"], **quiet) as server:
        try:
            Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.2))(httpx.get, address)
            # With more threads than idle cores, Ollama runs dozens of times slower.
            (home / "Modelfile").write_text(f"FROM {FOLDER}\nPARAMETER num_thread 1\n")
            subprocess.run(["ollama", "create", "smol"], cwd=home, check=True, **quiet)
            yield address
        finally:
            server.terminate()


if __name__ == "__main__":
    from huggingface_hub import snapshot_download

    snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        local_dir=FOLDER,
        allow_patterns=["*.json", "*.safetensors", "merges.txt"],
        ignore_patterns=["*/*"],
    )
