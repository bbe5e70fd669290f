"""Imports run only down the table of parts in docs/architecture.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "math_ai_agents"


def test_imports_run_one_way():
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("## ")[1]
    rows = [re.findall(r"`(\w+)", row.split("|")[1]) for row in re.findall(r"^\| `.*", table, re.M)]
    level = {part: n for n, parts in enumerate(rows, 1) for part in parts}
    level |= {"__main__": 0, "__init__": len(rows) + 1, "__version__": len(rows) + 1}
    upward = []
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    top, target, *_ = f"{module}{alias.name}.__init__".split(".")
                    if top == PACKAGE.name and level[target] < level[part]:
                        upward.append(f"{file.relative_to(PACKAGE)} imports {target}")
    assert upward == []
