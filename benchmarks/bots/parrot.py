"""A Miracle bot that only repeats its camp's answers, which are in `answers.json` beside it."""

import json
import sys

answers = None
while header := sys.stdin.buffer.read(6):
    state = sys.stdin.buffer.read(int(header))
    if answers is None:
        with open("answers.json") as file:
            answers = iter(json.load(file)[json.loads(state)["camp"]])
    body = next(answers).encode()
    sys.stdout.buffer.write(len(body).to_bytes(4, "big") + body)
    sys.stdout.buffer.flush()
