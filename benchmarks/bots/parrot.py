"""A Miracle bot that only repeats the answers in `camp0.txt` or `camp1.txt` beside it, one on each line."""

import sys

answers = None
while header := sys.stdin.buffer.read(6):
    state = sys.stdin.buffer.read(int(header))
    if answers is None:
        answers = open("camp0.txt" if state == b'{"camp":0}' else "camp1.txt", "rb")  # noqa: SIM115
    body = answers.readline().removesuffix(b"\n")
    sys.stdout.buffer.write(len(body).to_bytes(4, "big") + body)
    sys.stdout.buffer.flush()
