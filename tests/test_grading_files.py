"""Rosters and hand-ins as people bring them, and commands given wrongly."""

import json
import subprocess
import sys
import zipfile

import pytest
from classroom import NAME, Classroom, cell, maa

from math_ai_agents.cli import extras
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


def test_another_encoding_can_be_named(tmp_path):
    (tmp_path / "class.csv").write_bytes("id;name\nm1;Muñoz".encode("cp1252"))
    assert read_roster(tmp_path / "class.csv", "cp1252") == [Student("m1", last_name="Muñoz")]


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
    ],
)
def test_files_find_their_owners(room, paths):
    litter = {"__MACOSX/._x.ipynb": "bo1", "bo1/.ipynb_checkpoints/x.ipynb": "bo1"}
    said = collect_zip(room, dict(zip(paths, ["ann", "bo2"], strict=True)) | litter)
    assert said == "2 new, 0 replaced, 0 unchanged.\n"
    assert typed_ids(room) == {"ann": "ann", "bo2": "bo2"}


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


def test_other_commands_do_not_load_grading():
    program = "import sys; from math_ai_agents.cli import main; main([]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in loaded if "nbgrader" in name or ".grading" in name] == []
