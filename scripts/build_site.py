"""Build the whole course into an HTML site that needs no network, with Sphinx and MyST-NB.

pip install ".[site]"
python scripts/build_site.py [OUT]      # then open OUT/index.html; the default is build/site
"""

import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

from math_ai_agents.cli.material import PARTS

ROOT = Path(__file__).parents[1]
SECTIONS = {
    "Start": ["START-HERE", "README", "CHANGELOG"],
    "Notebooks": ["notebooks/*"],
    "Solutions": ["solutions/ch*", "solutions/capstone"],
    "Manual": ["docs/*"],
    "Fields and metrics": ["docs/chapters/*"],
    "Benchmarks": ["docs/benchmarks/*"],
    "Skills": ["skills/*/SKILL"],
}
SETTINGS = {
    "project": "math-ai-agents",
    "html_title": "math-ai-agents",
    "extensions": ["myst_nb", "sphinx-mathjax-offline"],
    "html_theme": "furo",
    "html_show_copyright": False,
    "html_static_path": ["_static"],
    "html_css_files": ["wide.css"],
    "myst_enable_extensions": ["dollarmath"],
    "myst_heading_anchors": 4,
    "nb_execution_mode": "off",
    "nb_render_markdown_format": "myst",
    "suppress_warnings": ["toc.not_included", "misc.highlighting_failure"],
}
# The theme's column is too narrow for a line of 100 characters or a table of nine columns.
STYLE = """
@media (min-width: 67em) {
  .content { width: 58em; min-width: 0; }
  .main { min-width: 0; }
  .sidebar-drawer { width: calc(50% - 32em); }
}
article p { max-width: 52em; }
article table.docutils { font-size: 0.875em; }
"""


def index_page():
    lines = ["# math-ai-agents", "", "A laboratory course on how agents decide under uncertainty."]
    for caption, pages in SECTIONS.items():
        lines += [
            "",
            "```{toctree}",
            f":caption: {caption}",
            ":glob:",
            ":titlesonly:",
            *pages,
            "```",
        ]
    return "\n".join(lines)


def build(out):
    """Sphinx's exit status. A broken link or any other warning fails the build."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source")
        source.mkdir()
        for part in PARTS:
            if (ROOT / part).is_dir():
                shutil.copytree(ROOT / part, source / part, ignore=shutil.ignore_patterns(".*"))
            else:
                shutil.copyfile(ROOT / part, source / part)
        (source / "index.md").write_text(index_page(), encoding="utf-8")
        (source / "_static").mkdir()
        (source / "_static" / "wide.css").write_text(STYLE)
        (source / "conf.py").write_text(
            "\n".join(f"{key} = {value!r}" for key, value in SETTINGS.items())
        )
        status = build_main(
            [
                str(source),
                str(Path(folder, "html")),
                "--quiet",
                "--fail-on-warning",
                "-d",
                str(Path(folder, "cache")),
            ]
        )
        shutil.copytree(Path(folder, "html"), out, dirs_exist_ok=True)
    return status


if __name__ == "__main__":
    out = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build" / "site"
    status = build(out)
    print(f"Open {out / 'index.html'}")
    sys.exit(status)
