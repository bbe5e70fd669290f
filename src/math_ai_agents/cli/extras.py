"""Say how to install an optional part. The project is not on PyPI, so it is named by its path."""

import json
import sys
from importlib.util import find_spec
lazy from importlib.metadata import distributions
lazy from urllib.parse import urlparse
lazy from urllib.request import url2pathname

from math_ai_agents.inputs.errors import Fault, InputError


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            found = f"is not installed; it comes with the {extra} extra"
            raise InputError(Fault(module, found, _install_advice(extra)))


def _install_advice(extra: str) -> str:
    """pip records where it installed a project from, in direct_url.json."""
    pip = f'"{sys.executable}" -m pip install'
    for distribution in distributions(name="math-ai-agents"):
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        if "dir_info" in origin:
            editable = " -e" if origin["dir_info"].get("editable") else ""
            return f'Run: {pip}{editable} "{url2pathname(urlparse(origin["url"]).path)}[{extra}]"'
        if "url" in origin:
            vcs = f"{origin['vcs_info']['vcs']}+" if "vcs_info" in origin else ""
            commit = f"@{origin['vcs_info']['commit_id']}" if vcs else ""
            return f'Run: {pip} "math-ai-agents[{extra}] @ {vcs}{origin["url"]}{commit}"'
    return f'In the project\'s folder, run: {pip} ".[{extra}]"'
