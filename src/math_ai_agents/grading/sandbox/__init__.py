"""Running students' code where it can do no harm.

`runner` is the grader's side. `worker` imports the libraries once and forks a `shell` for each
student, which shuts itself in (`confinement`) before it reads a line of the student's code.
Nothing here imports nbgrader, and nothing here knows a right answer.
"""
