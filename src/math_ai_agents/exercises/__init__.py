"""Questions, each student's own numbers, marking and feedback.

**An assignment** is an ordered list of questions. Text is keyed by language, "en" or "cs".

    assignment = load_assignments(folder)["used-car"]   # `folder` holds the instructor's own
    assignment.title["cs"], assignment.introduction["cs"]       # Markdown, the same for everyone
    assignment.setup_code(course, "cs")   # defines `sheet` and `my`, given STUDENT_ID
    for question in assignment.questions:
        question.id, question.points, question.prompt["cs"]
        question.manual           # a written answer, for the instructor to mark
        question.starter("cs")    # the answer cell as it is handed out
        question.solution("cs")   # Python that earns full marks for anyone; Markdown if manual
        question.check_code       # the cell after the answer: `sheet.check("a", globals())`
        question.names            # the variables that hold the answer, one for each part

**In the student's process**, a `Sheet` shows that student's numbers (the original ones if the id
is empty), and `answer_data` turns the variables into plain JSON. It needs no sheet, so a grader
can call it whatever the notebook has redefined.

    data = answer_data(question.names, namespace, marker.inputs[question.id])

**Outside it**, a `Marker` holds the hidden inputs and marks the data, whatever its shape.

    marker = Marker(assignment, course, secret, "cs")
    marks = marker.mark(student, {"a": data, ...})   # a QuestionMark for each id that is not manual
    marks["a"].points, marks["a"].held, marks["a"].feedback, marks["a"].mistakes, marks["a"].parts

`variant(assignment, course, student)` gives the numbers and the keys, and caches the last few.
`check(answer, expected)` is the same marker for one answer in a course notebook.
"""

from math_ai_agents.exercises.answers import answer_data
from math_ai_agents.exercises.catalogue import NAMES, find_assignment, load_assignments
from math_ai_agents.exercises.marking import Marker, PartMark, QuestionMark
from math_ai_agents.exercises.phrases import LANGUAGES
from math_ai_agents.exercises.questions import Assignment, Part, Question
from math_ai_agents.exercises.self_check import check
from math_ai_agents.exercises.sheet import Sheet
from math_ai_agents.exercises.variants import normal_id, variant

__all__ = [
    "LANGUAGES",
    "NAMES",
    "Assignment",
    "Marker",
    "Part",
    "PartMark",
    "Question",
    "QuestionMark",
    "Sheet",
    "answer_data",
    "check",
    "find_assignment",
    "load_assignments",
    "normal_id",
    "variant",
]
