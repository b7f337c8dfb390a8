"""Plays Nim with no SDK: reads the size of the pile, and answers how many stones it takes."""

import sys

while header := sys.stdin.buffer.read(6):
    pile = int(sys.stdin.buffer.read(int(header)))
    answer = str(pile % 4 or 1).encode()
    sys.stdout.buffer.write(len(answer).to_bytes(4, "big") + answer)
    sys.stdout.buffer.flush()
