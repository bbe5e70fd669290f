"""`maa chapters`, `maa schema` and `maa example`."""

import textwrap
from argparse import Namespace

from math_ai_agents import core
from math_ai_agents.chapters import all_chapters, find_chapter
from math_ai_agents.cli.parser import Commands
from math_ai_agents.inputs.json_text import format_json


def add_commands(commands: Commands) -> None:
    chapters = commands.add_parser("chapters", help="list the chapters and their cases")
    chapters.add_argument("chapter", nargs="?", help="tell the story of this chapter's cases")
    chapters.set_defaults(run=_chapters)

    schema = commands.add_parser("schema", help="print a chapter's JSON Schema")
    schema.add_argument("chapter", help="a number or a method")
    schema.set_defaults(run=lambda arguments: print(format_json(core.schema(arguments.chapter))))

    example = commands.add_parser("example", help="print an input to edit")
    example.add_argument("chapter", help="a number or a method")
    example.add_argument("--case", default="transfer", metavar="NAME", help="default: transfer")
    example.set_defaults(run=lambda given: print(format_json(core.case(given.chapter, given.case))))


def _chapters(arguments: Namespace) -> None:
    for chapter in [find_chapter(arguments.chapter)] if arguments.chapter else all_chapters():
        print(f"{chapter.number:2}  {chapter.method}: {chapter.question}")
        lines = [f"cases: {', '.join(chapter.cases)}"]
        if arguments.chapter:
            lines = [f"{name}: {case['story']}" for name, case in chapter.cases.items()]
        for line in lines:
            print(
                textwrap.fill(
                    line,
                    96,
                    initial_indent=" " * 4,
                    subsequent_indent=" " * 8,
                    break_on_hyphens=False,
                )
            )
