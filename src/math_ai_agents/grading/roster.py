"""Read a class list as a spreadsheet, Moodle or Canvas saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from math_ai_agents.inputs.errors import Fault, InputError, quote

# Each field's headings, best first, as `plain` spells them.
_HEADINGS = {
    "id": "studentid username uzivatelskejmeno sisloginid login id idnumber sisuserid "
    "studentnumber idstudenta osobnicislo uco identifikacnicislo",
    "first_name": "firstname first givenname krestnijmeno jmeno",
    "last_name": "lastname last surname familyname prijmeni",
    "full_name": "fullname name student studentname celejmeno celynazev jmenoaprijmeni",
    "email": "email emailaddress emailovaadresa mail",
    "lms_user_id": "lmsuserid canvasid canvasuserid",
}
_ENCODINGS = ["utf_8", "utf_16", "cp1250"]
# Outside Unicode a file does not say what its bytes mean: "Muñoz" in cp1252 is "Muńoz" in cp1250.
# These spellings do say it, because in any Western encoding they would be nonsense.
_CZECH = re.compile(
    r"[řčš][áí]|[áí][řčš]|ová\b|ůž|něk|ěp|němec|ček\b|čern|jméno|učo", re.IGNORECASE
)
_NOT_A_FOLDER_NAME = re.compile(r"[/\\\x00-\x1f]|^\.|^.{101}|^\W*$")
_NUMBER_AS_EXCEL_SHOWS_IT = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_CANVAS_EXTRAS = {"pointspossible", "studenttest", "teststudent"}
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Student:
    """The fields of nbgrader's student table."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def plain(text: str) -> str:
    """Letters and digits only, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def usable_id(text: str) -> bool:
    return not _NOT_A_FOLDER_NAME.search(text)


def read_roster(path: Path, encoding: str | None = None) -> list[Student]:
    """Raises InputError with every row that cannot be a student."""
    text = _text(path, encoding)
    students: dict[str, Student] = {}
    faults = []
    try:
        for line, student, surplus in _students(text, path.name):
            key = student.id.casefold()
            if fault := _fault(student, students.get(key), surplus):
                faults.append(Fault(f"{path.name}, line {line}", *fault))
            students[key] = student
    except csv.Error as error:
        raise InputError(Fault(path.name, str(error), "Check its quotation marks.")) from None
    if faults:
        raise InputError(*faults)
    if not students:
        raise InputError(Fault(path.name, "lists no students", "Put one on each row."))
    return list(students.values())


def _text(path: Path, encoding: str | None) -> str:
    allowed = [encoding] if encoding else _ENCODINGS
    text = from_bytes(path.read_bytes(), cp_isolation=allowed, threshold=1).best()
    if text is None or path.suffix.lower() in {".xlsx", ".xls", ".ods"}:
        found = f"is not text in {quote(encoding)}" if encoding else "is not text that can be read"
        raise InputError(Fault(path.name, found, "Save it as CSV UTF-8."))
    if not encoding and text.encoding == "cp1250" and not _CZECH.search(str(text)):
        remedy = (
            "Save it as CSV UTF-8, or name its encoding: --encoding cp1250 for Czech or other "
            "Central European Excel, --encoding cp1252 for English or Western European Excel."
        )
        found = "is not in UTF-8, so its accented letters can be read in more than one way"
        raise InputError(Fault(path.name, found, remedy))
    return str(text)


def _fault(student: Student, earlier: Student | None, surplus: bool) -> tuple[str, str] | None:
    shown = quote(student.id)
    if surplus:
        return "has more cells than the header", "Put a name with a comma in quotation marks."
    if not student.id:
        return f"{quote(student.name or student.email)} has no id", "Give one, or delete the row."
    if not usable_id(student.id):
        return f"the id {shown} cannot name a folder", "Leave out slashes and a leading dot."
    if _NUMBER_AS_EXCEL_SHOWS_IT.fullmatch(student.id):
        return f"the id {shown} has lost its digits", "Format the column as text and save again."
    if earlier and earlier != student:
        return f"the id {shown} is also {quote(earlier.name)}'s", "Give each student their own."
    return None


def _students(text: str, file_name: str) -> Iterator[tuple[int, Student, bool]]:
    separator, header_line = _header(text, file_name)
    rows = _rows(text, separator)
    header = next(row for line, row in rows if line == header_line)
    headings = list(map(plain, header))
    columns = _columns(headings)
    canvas = "sisuserid" in headings
    if canvas and "id" in headings:
        columns["lms_user_id"] = headings.index("id")
    for line, row in rows:
        cells = {field: row[column] for field, column in columns.items() if column < len(row)}
        full_name = cells.pop("full_name", "")
        if row == header or not (full_name or any(cells.values())):
            continue
        if canvas and plain(full_name) in _CANVAS_EXTRAS:
            continue
        if "last_name" not in columns and "first_name" not in columns:
            last, _, first = full_name.rpartition(", ") if canvas else ("", "", "")
            cells |= {"first_name": first, "last_name": last} if last else {"last_name": full_name}
        elif "first_name" not in columns and full_name:  # as in "Name, Surname"
            cells["first_name"] = full_name
        yield line, Student(**{"id": ""} | cells), any(row[len(header) :])


def _columns(headings: list[str]) -> dict[str, int]:
    columns = {}
    for field, known in _HEADINGS.items():
        if found := [heading for heading in known.split() if heading in headings]:
            columns[field] = headings.index(found[0])
    if (
        "id" not in columns and "email" in columns
    ):  # Moodle's list of participants may have no other
        columns["id"] = columns["email"]
    return columns


def _header(text: str, file_name: str) -> tuple[str, int]:
    """The separator and line that give an id column and the most other known columns."""
    found = []
    for separator in ",;\t|":
        for line, row in _rows(text, separator):
            if line > _TITLE_ROWS:
                break
            if "id" in (columns := _columns(list(map(plain, row)))):
                found.append((-len(columns), -len(row), line, separator))
    if not found:
        remedy = "Head the columns id, first name, last name, email; only id is needed."
        raise InputError(Fault(file_name, "has no column of student ids", remedy))
    *_, line, separator = min(found)
    return separator, line


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
    for row in reader:
        yield reader.line_num, [" ".join(unicodedata.normalize("NFC", c).split()) for c in row]
