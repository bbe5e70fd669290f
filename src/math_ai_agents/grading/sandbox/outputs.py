"""A cell's outputs, kept to plain text and pictures and cut off at a budget."""

from typing import Any

Output = dict[str, Any]

SHOWN_TYPES = ("text/plain", "image/png")  # never HTML, which would run in the instructor's browser
_CUT = "\n[Further output was cut.]\n"
_OVERHEAD = 100  # of one output in the file, so that many empty ones count too


class Outputs:
    """Collects a notebook's outputs in nbformat's shapes, cell by cell."""

    def __init__(self, characters: int) -> None:
        self._left = characters
        self._outputs: list[Output] = []
        self._cut = False

    def take(self) -> list[Output]:
        """The outputs since the last call."""
        if self._cut:
            self._outputs.append({"output_type": "stream", "name": "stdout", "text": _CUT})
        outputs, self._outputs, self._cut = self._outputs, [], False
        return outputs

    def write(self, name: str, text: str) -> None:
        # Half at a time, so that one noisy cell leaves room for the cells after it.
        room = 0 if self._cut else max(self._left // 2, 0)
        last = self._outputs[-1] if self._outputs else {}
        if last.get("name") == name:
            room = max(room - len(last["text"]), 0)
            last["text"] += text[:room]
        elif room and text:
            self._left -= _OVERHEAD
            self._outputs.append({"output_type": "stream", "name": name, "text": text[:room]})
        self._left -= min(len(text), room)
        self._cut |= len(text) > room

    def display(self, bundle: dict[str, Any]) -> None:
        data = {kind: bundle[kind] for kind in SHOWN_TYPES if isinstance(bundle.get(kind), str)}
        size = _OVERHEAD + sum(map(len, data.values()))
        if size > self._left // 2:
            self._cut = True
        elif data:
            self._left -= size
            self._outputs.append({"output_type": "display_data", "data": data, "metadata": {}})

    def error(self, name: str, message: str) -> None:
        """Short, and past the budget if need be: it is what a student most needs to see."""
        if not any(output["output_type"] == "error" for output in self._outputs):
            self._outputs.append(error_output(name[:100], message[:500]))

    def replay(self, reported: object) -> None:
        """Add what a student's process says that it showed, trusting none of its shapes."""
        for output in reported if isinstance(reported, list) else ():
            match output:
                case {"name": "stdout" | "stderr" as name, "text": str(text)}:
                    self.write(name, text)
                case {"data": dict(bundle)}:
                    self.display(bundle)
                case {"ename": str(name), "evalue": str(message)}:
                    self.error(name, message)


def error_output(name: str, message: str) -> Output:
    lines = [f"{name}: {message}"]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}
