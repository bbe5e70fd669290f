"""nbgrader courses: release, collect, run, record.

| Module | Its one job |
| --- | --- |
| `course`, `creating`, `roster` | The course's folder, its settings and its students. |
| `notebooks`, `release` | An assignment as nbgrader's source and release notebooks. |
| `collect`, `hand_ins`, `owners` | Files from a folder or an LMS, to `submitted/`. |
| `submission`, `repair` | A submitted file, read and lined up with the release. |
| `running`, `sandbox/` | The student's code, confined, to answers as data. |
| `grade`, `assessing`, `result`, `gradebook` | Answers to marks in nbgrader's files. |
| `standings`, `feedback`, `export`, `summary` | Marks for students, the LMS and the instructor. |
| `nbgrader_hooks` | nbgrader's own commands, sent the same way. |

This file imports nothing, so that the process which runs students' code never loads nbgrader.
"""
