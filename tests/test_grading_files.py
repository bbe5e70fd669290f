"""Rosters and hand-ins as people bring them, and commands given wrongly."""

import io
import json
import subprocess
import sys
import unicodedata
import zipfile

import pytest
from classroom import NAME, Classroom, cell, maa

from math_ai_agents.cli import extras
from math_ai_agents.grading import hand_ins
from math_ai_agents.grading.roster import Student, read_roster
from math_ai_agents.inputs.errors import InputError

CLASS = [Student("00123", "Jiří", "Dvořák", "j@example.org"), Student("k2", "Žofie", "King, Jr.")]
PLAIN = 'id,first name,last name,email\n00123,Jiří,Dvořák,j@example.org\nk2,Žofie,"King, Jr.",\n'
CZECH = (
    "Uživatelské jméno;Jméno;Příjmení;E-mail\r\n"
    "00123;Jiří;Dvořák;j@example.org\r\nk2;Žofie;King, Jr.;"
)
ROSTER = "id,first name,last name,canvas id\nann,Anna,Černá,71\nbo1,Bo,Li,72\nbo2,Bo,Li,73\n"


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode(),
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r").encode("utf-16"),
        CZECH.encode("cp1250"),
        f"sep=;\r\nSeznam studentů;;;\r\n;;;\r\n{CZECH}\r\n;;;\r\n".encode("cp1250"),
        CZECH.replace(";", "\t").replace("Jméno", " JMÉNO ").encode(),
    ],
)
def test_rosters_as_spreadsheets_save_them(tmp_path, saved):
    (tmp_path / "class.csv").write_bytes(saved)
    assert read_roster(tmp_path / "class.csv") == CLASS


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Muñoz", "cp1252"), ("Søren", "cp1252"), ("Szűcs", "cp1250"), ("José", "mac_roman")],
)
def test_accents_that_could_be_misread_need_their_encoding_named(tmp_path, name, encoding):
    (tmp_path / "class.csv").write_bytes(f"id;name\nm1;{name}".encode(encoding))
    with pytest.raises(InputError, match=r"not in UTF-8.*--encoding cp1252"):
        read_roster(tmp_path / "class.csv")
    assert read_roster(tmp_path / "class.csv", encoding) == [Student("m1", last_name=name)]


@pytest.mark.parametrize("name", ["Dvořák", "Jiří", "Nováková", "Černý", "Růžička", "Tomáš"])
def test_czech_names_under_english_headings(tmp_path, name):
    (tmp_path / "class.csv").write_bytes(f"id;name\r\nm1;{name}\r\n".encode("cp1250"))
    assert read_roster(tmp_path / "class.csv") == [Student("m1", last_name=name)]


def test_a_canvas_gradebook_is_a_roster(tmp_path):
    (tmp_path / "class.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5)\n    Points Possible,,,,,10\n"
        '"Li, Bo",72,9001,bo1,A,3\n"Student, Test",99,,abc,A,\n'
    )
    assert read_roster(tmp_path / "class.csv") == [Student("bo1", "Bo", "Li", "", "72")]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("a,Ann\nA,Bo", "line 3: the id"),
        (",Ann", "has no id"),
        ("../up,Ann", "cannot name a folder"),
        ("1.23457E+11,Ann", "lost its digits"),
        ("a,King, Jr.", "more cells than the header"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, said):
    (tmp_path / "class.csv").write_text(f"id,name\n{rows}")
    with pytest.raises(InputError, match=said):
        read_roster(tmp_path / "class.csv")


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path, ROSTER)


def collect_zip(room, files, *options):
    path = room.root.parent / "download.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, student in files.items():
            archive.writestr(name, json.dumps(room.notebook(student)))
    return room("collect", NAME, path, *options)


def typed_ids(room):
    return {
        student: cell(json.loads(file.read_bytes()), "student")["source"].split("'")[1]
        for student in room.course.submitters(NAME)
        if (file := room.course.notebook("submitted", NAME, student)).exists()
    }


@pytest.mark.parametrize(
    "paths",
    [
        ["Anna Černá_5_assignsubmission_file/x.ipynb", "Bo Li_6_assignsubmission_file_/x.ipynb"],
        ["Cerna Anna_5_assignsubmission_file_x.ipynb", "Bo Li_6_assignsubmission_file_x.ipynb"],
        ["cernaanna_71_900_used-car.ipynb", "libo_LATE_73_901_used-car-1.ipynb"],
        ["all/ANN/used-car/used-car.ipynb", "all/bo2/used-car (1).ipynb"],
        ["ann.ipynb", "used-car_bo2.ipynb"],
        ["used-car.ipynb", "used-car (1).ipynb"],
        ["Anna Černá_5_assignsubmission_file/tiger/x.ipynb", "bo2/tiger/used-car.ipynb"],
    ],
)
def test_files_find_their_owners(room, paths):
    litter = {"__MACOSX/._x.ipynb": "bo1", "bo1/.ipynb_checkpoints/x.ipynb": "bo1"}
    said = collect_zip(room, dict(zip(paths, ["ann", "bo2"], strict=True)) | litter)
    assert said == "2 new, 0 replaced, 0 unchanged.\n"
    assert typed_ids(room) == {"ann": "ann", "bo2": "bo2"}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "name", [unicodedata.normalize("NFD", "Anna Černá").encode(), "Anna Černá".encode("cp852")]
)
def test_zips_of_macos_and_windows_do_not_say_how_names_are_encoded(room, name):
    stand_in = "?" * len(name)  # zipfile itself would write the name as marked UTF-8
    saved = zipped({f"{stand_in}/x.ipynb": json.dumps(room.notebook("ann"))})
    room.hand_in("all.zip", saved.replace(stand_in.encode(), name))
    room("collect", NAME, room.inbox / "all.zip")
    assert typed_ids(room) == {"ann": "ann"}


def test_a_students_own_zip_is_opened_and_a_bad_one_stops_nobody(room, monkeypatch):
    monkeypatch.setattr(hand_ins, "MOST_MEGABYTES", 1)
    good = zipped({"hw/a.ipynb": json.dumps(room.notebook("ann")), "__MACOSX/hw/._a.ipynb": ""})
    bad = {"bo1": good[:99], "bo2": zipped({"a.ipynb": " " * 2**21})}
    files = {f"{student}.zip": content for student, content in bad.items()}
    room.hand_in("all.zip", zipped(files | {"cernaanna_71_900_hw.zip": good}))
    room("collect", NAME, room.inbox / "all.zip")
    stored = {s: room.course.notebook("submitted", NAME, s).read_bytes() for s in ("ann", *bad)}
    assert json.loads(stored.pop("ann")) == room.notebook("ann")
    assert stored == bad


@pytest.mark.parametrize("limit", ["MOST_FILES", "MOST_UNPACKED_MEGABYTES"])
def test_a_zip_past_a_limit_is_refused_whole(room, monkeypatch, limit):
    monkeypatch.setattr(hand_ins, limit, 1)
    room.hand_in("all.zip", zipped({"ann.ipynb": "{}", "bo1.ipynb": " " * 2**21}))
    said = room("collect", NAME, room.inbox / "all.zip", status=2)
    assert "holds 2 files, which unpack to 2 MB" in said
    assert not room.course.submitters(NAME)


@pytest.mark.parametrize("path", ["Bo Li_{}_assignsubmission_file/x.ipynb", "used-car ({}).ipynb"])
def test_two_senders_who_typed_one_id_leave_nobody_with_a_zero(room, path):
    files = {path.format(number): "bo1" for number in (1, 2)}
    collect_zip(room, files)
    assert room.rows(NAME)["bo2"]["status"] == "no file matched"
    for kept, student in zip(room.course.unmatched_files(NAME), ("bo1", "bo2"), strict=True):
        room("collect", NAME, kept, "--student", student)
    collect_zip(room, files)
    assert not room.course.unmatched_files(NAME)
    assert room.course.submitters(NAME) == ["bo1", "bo2"]


def test_the_old_download_does_not_undo_a_replacement(room):
    collect_zip(room, {"ann.ipynb": "draft"}, "--at", "2027-03-09 10:00Z")
    collect_zip(room, {"ann.ipynb": "ann"})
    assert "Left out" in collect_zip(room, {"ann.ipynb": "draft"})
    assert typed_ids(room) == {"ann": "ann"}
    stamp = room.course.folder("submitted", NAME, "ann") / "timestamp.txt"
    assert stamp.read_text().startswith("2027-03-09")
    collect_zip(room, {"ann.ipynb": "draft"}, "--student", "ann")
    assert typed_ids(room) == {"ann": "draft"}


def test_the_lms_says_whose_file_it_is(room):
    collect_zip(room, {"Anna Černá_5_assignsubmission_file/bo1.ipynb": "bo1"})
    assert typed_ids(room) == {"ann": "bo1"}


def test_a_student_cannot_upload_a_timestamp(room):
    for folder in ("Anna Černá_5_assignsubmission_file", "bo1"):
        room.hand_in(f"{folder}/x.ipynb", room.notebook("ann"))
        room.hand_in(f"{folder}/timestamp.txt", "2020-01-01 00:00:00 UTC")
    room("collect", NAME, room.inbox)
    assert [path.parts[-3] for path in room.root.rglob("timestamp.txt")] == ["bo1"]


def test_a_file_without_an_owner_waits_and_nobody_gets_a_zero(room):
    said = collect_zip(room, {"../../Eve Doe_9_assignsubmission_file/x.ipynb": "ann"})
    (kept,) = room.course.unmatched_files(NAME)
    assert str(kept) in said
    assert {row["score"] for row in room.rows(NAME).values()} == {""}
    room("collect", NAME, kept, "--student", "ann")
    assert not room.course.unmatched_files(NAME)
    assert [row["status"] for row in room.rows().values()] == ["not graded", *["not submitted"] * 2]


def test_collecting_again_loses_nothing_and_makes_nobody_late(room):
    collect_zip(room, {"ann.ipynb": "ann", "bo1.ipynb": "draft"}, "--at", "2027-03-01 10:00Z")
    said = collect_zip(room, {"ann.ipynb": "ann", "bo1.ipynb": "bo1"}, "--at", "2027-03-09 10:00Z")
    assert said.startswith("0 new, 1 replaced, 1 unchanged.")
    stamps = [room.course.folder("submitted", NAME, s) / "timestamp.txt" for s in ("ann", "bo1")]
    assert [stamp.read_text()[:10] for stamp in stamps] == ["2027-03-01", "2027-03-09"]
    (earlier,) = (room.root / "replaced").rglob("*.ipynb")
    assert "draft" in earlier.read_text()


def test_the_release_has_no_solutions_and_an_edited_source_is_kept(room):
    source, release = (room.course.notebook(step, NAME) for step in ("source", "release"))
    assert "if_good" in source.read_text("utf-8")
    assert "if_good" not in release.read_text("utf-8")
    source.write_text(source.read_text("utf-8").replace("# The used car", "# Week 1"), "utf-8")
    room("release", NAME)
    assert "# Week 1" in release.read_text("utf-8")
    room("release", NAME, "--force")
    assert "# Week 1" not in release.read_text("utf-8")


def test_mistaken_commands_say_what_to_do(room, tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    assert 'mean "used-car"' in room("grade", "usedcar", status=2)
    assert "maa course collect" in room("grade", NAME, status=2)
    assert "Download it again" in room("collect", NAME, tmp_path / "cut.zip", status=2)
    assert "2027-03-01" in room("release", NAME, "--due", "1/3/2027", status=2)
    assert "is a course already" in maa("init", room.root, status=2)
    assert "maa course init" in maa("export", "--course", tmp_path, status=2)
    settings = room.root / "course.toml"
    settings.write_text('name = "renamed"')
    assert "release it again" in room("grade", NAME, "--unconfined", status=2)
    settings.write_text('name = "x"\n[limits]\ncell_second = 5')
    assert 'mean "cell_seconds"' in room("summary", NAME, status=2)


def test_a_missing_extra_is_installed_by_path(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    said = maa("export", status=2)
    assert '[grading]"' in said
    assert '"math-ai-agents[' not in said


def test_nbgraders_web_applications_are_put_off_and_still_work(room):
    program = """
import sys
from math_ai_agents.cli import main
assert main(["course", "summary", "used-car"]) == 0
assert not {"jupyter_server", "nbconvert"} & sys.modules.keys()
import nbgrader, nbgrader.server_extensions.formgrader as formgrader
formgrader.load_jupyter_server_extension = sys.exit
nbgrader.load_formgrader(7)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=room.root).returncode == 7


def test_other_commands_do_not_load_grading():
    program = "import sys; from math_ai_agents.cli import main; main([]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in loaded if "nbgrader" in name or ".grading" in name] == []
