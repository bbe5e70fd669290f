"""Score an assistant's replies to the word problems.

    python benchmarks/skills/score.py REPLIES.json

The file maps each problem's id to one of

    {"kind": "solve", "chapter": 8, "answer": 1.5}
    {"kind": "ask", "question": "...", "asks_for_the_missing_fact": true}
    {"kind": "decline"}

Whether a question asks for the missing fact is a reader's judgement, so each is printed beside
that fact and counts only once it is labelled. A problem with no reply counts as wrong.
"""

import argparse
import json
from pathlib import Path


def load_problems():
    return json.loads(Path(__file__).with_name("problems.json").read_bytes())["problems"]


def failure(problem, reply):
    """What is wrong with the reply, or None if it is right."""
    if reply is None:
        return "no reply"
    if reply.get("kind") != problem["kind"]:
        return f"should {problem['kind']}, but replied {json.dumps(reply)}"
    if problem["kind"] == "ask" and reply.get("asks_for_the_missing_fact") is not True:
        return "the question is not labelled as asking for the missing fact"
    if problem["kind"] != "solve":
        return None
    faults = []
    chapter, answer = reply.get("chapter"), reply.get("answer")
    if chapter not in problem["chapters"]:
        faults.append(f"chapter {chapter!r}, not one of {problem['chapters']}")
    is_number = type(answer) in (int, float)
    if not (is_number and abs(answer - problem["answer"]) <= problem["tolerance"]):
        faults.append(f"answer {answer!r}, not {problem['answer']} +/- {problem['tolerance']}")
    return "; ".join(faults) or None


def score_lines(problems, replies):
    for name in dict.fromkeys(problem["set"] for problem in problems):
        chosen = {problem["id"]: problem for problem in problems if problem["set"] == name}
        failures = {key: failure(problem, replies.get(key)) for key, problem in chosen.items()}
        right = sum(fault is None for fault in failures.values())
        yield f"{name}: {right} of {len(chosen)} right ({right / len(chosen):.1%})"
        for key, problem in chosen.items():
            if failures[key]:
                yield f"  {key} FAILED: {failures[key]}"
            if problem["kind"] == "ask" and (question := replies.get(key, {}).get("question")):
                yield f"  {key} missing: {problem['missing']}"
                yield f"  {key} asked:   {question}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("replies", type=Path)
    replies = json.loads(parser.parse_args().replies.read_bytes())
    problems = load_problems()
    if unknown := replies.keys() - {problem["id"] for problem in problems}:
        parser.error(f"no such problems: {', '.join(sorted(unknown))}")
    print("\n".join(score_lines(problems, replies)))


if __name__ == "__main__":
    main()
