"""JSON text to Python values, with the cause of a mistake in plain words."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from os import PathLike, fspath
from typing import Any, BinaryIO

from math_ai_agents.inputs.errors import Fault, InputError, Path, path_text, quote
from math_ai_agents.inputs.limits import MAX_FILE_BYTES

# What stands just before the point where the parser stopped, what stands after it, and the remedy.
_CAUSES = (
    (r"\A\s*", r"\s*\Z", "The text is empty. `maa example CHAPTER` prints an input to start from."),
    (r"", r"\s*\Z", "The text ends too early. Close every [ and { that is still open."),
    (r",\s*", r"[]}]", "Remove the comma before this closing bracket."),
    (r"", r",\s*[]}]", "Remove the comma before the closing bracket."),
    (r"", r"//|/\*|#", "JSON has no comments. Remove this one."),
    (r"", r"['‘’“”„]", 'Put text in straight double quotes: "like this".'),  # noqa: RUF001
    (r"\A\s*", r"", "Remove everything before the first {, such as a title or a code fence."),
    (r"", r"(True|False|None|TRUE|FALSE|NULL)\b", "Write true, false and null in lower case."),
    (r"\d\s*", r"[/%]", 'Put a fraction or a percentage in quotes: "1/3", "85%".'),
    (r":\s*-?\d+,", r"\d", "Write a number with a decimal point and no commas: 0.5, 1000."),
    (
        r"",
        r"[-+]?\.|[+−]",
        "Write a number as 0.5, 5.0 or -5, with digits on both sides of a point.",
    ),
    (r"", r";", "Separate entries with commas, not semicolons."),
    (
        r"",
        r"[^\S \t\r\n]",
        "This is a special space, as word processors make. Type an ordinary one.",
    ),
)
_BY_PARSER_MESSAGE = {
    "Expecting ','": "A comma or a closing bracket is missing before this point.",
    "Expecting ':'": "Put a colon between the key and its value.",
    "Expecting property": "Put the key in double quotes.",
    "Extra data": "Remove everything after the closing bracket of the input.",
    "Unterminated": "Close this text with a double quote.",
    "Invalid control": "Close this text with a double quote before the line ends.",
    "Invalid \\": "Write a backslash inside text as two backslashes.",
}


def load_inputs(path: str | PathLike[str]) -> Any:
    """Read a JSON file, however an editor saved it: UTF-8 or UTF-16, with or without a BOM."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123 - `Path` is taken here
            return read_json(file, fspath(path))
    except OSError as error:
        remedy = "Check the file's name and folder."
        raise InputError(
            Fault(fspath(path), f"cannot be read ({error.strerror})", remedy)
        ) from None


def read_json(stream: BinaryIO, source: str) -> Any:
    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(Fault(source, "is too large", f"The limit is {MAX_FILE_BYTES:,} bytes."))
    return parse_json(data, source)


def parse_json(text: str | bytes, source: str = "input") -> Any:
    """Parse JSON, refusing a key that stands twice. `source` names the text in messages."""
    repeats: list[tuple[dict[str, Any], list[str]]] = []

    def to_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        if len(result) < len(pairs):
            counts = Counter(key for key, _ in pairs)
            repeats.append((result, [key for key in counts if counts[key] > 1]))
        return result

    try:
        value = json.loads(text, object_pairs_hook=to_dict)
        faults = list(_repeated(value, {id(d): keys for d, keys in repeats}, ())) if repeats else []
    except json.JSONDecodeError as error:
        faults = [_syntax_fault(error, source)]
    except UnicodeDecodeError:
        faults = [Fault(source, "is not UTF-8 text", "Save it again with the encoding UTF-8.")]
    except RecursionError:
        faults = [Fault(source, "nests brackets hundreds deep", "Remove the extra levels.")]
    except ValueError:
        faults = [Fault(source, "holds a number with thousands of digits", "Shorten it.")]
    if faults:
        raise InputError(*faults)
    return value


def _syntax_fault(error: json.JSONDecodeError, source: str) -> Fault:
    before = error.doc[max(error.pos - 200, 0) : error.pos]
    after = error.doc[error.pos : error.pos + 200]
    remedies = [
        *(
            r
            for left, right, r in _CAUSES
            if re.search(left + r"\Z", before) and re.match(right, after)
        ),
        *(r for start, r in _BY_PARSER_MESSAGE.items() if error.msg.startswith(start)),
        "Write a number, text in double quotes, a list or an object here.",
    ]
    near = after.splitlines()[0][:24] if after else ""
    where = f"{source}, line {error.lineno}, column {error.colno}"
    return Fault(where, f"broken JSON at `{near}`" if near.strip() else "broken JSON", remedies[0])


def _repeated(value: object, repeats: dict[int, list[str]], path: Path) -> Iterator[Fault]:
    for key in repeats.get(id(value), ()):
        yield Fault(path_text((*path, key)), f"the key {quote(key)} stands twice", "Keep one.")
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _repeated(child, repeats, (*path, step))


def format_json(value: Any, indent: int = 0) -> str:
    """JSON laid out for a person to edit: whatever is short stays on one line."""
    line = json.dumps(value)
    if not isinstance(value, dict | list) or (indent and indent + len(line) <= 80):
        return line
    if isinstance(value, dict):
        entries = [f"{json.dumps(key)}: {format_json(value[key], indent + 2)}" for key in value]
    else:
        entries = [format_json(entry, indent + 2) for entry in value]
    body = ",\n".join(" " * (indent + 2) + entry for entry in entries)
    return f"{line[0]}\n{body}\n{' ' * indent}{line[-1]}"
