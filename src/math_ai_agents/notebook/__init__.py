"""What the course notebooks show. Each function returns something that Jupyter displays.

report = analyze(8, case(8))
report                  # tables, interpretation, assumptions and limitations
summary(report, "posterior")     # just these metrics, and the interpretation
steps(report)           # the worked solution
figure(report)
"""

from math_ai_agents.exercises import check
from math_ai_agents.notebook.sliders import sensitivity, slider
from math_ai_agents.notebook.views import field_table, figure, source, steps, summary, table

__all__ = [
    "check",
    "field_table",
    "figure",
    "sensitivity",
    "slider",
    "source",
    "steps",
    "summary",
    "table",
]
