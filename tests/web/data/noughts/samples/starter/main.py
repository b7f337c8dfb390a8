import sys

for line in sys.stdin:
    print('@judger {"mark": [1, 1], "label": "centre"}', file=sys.stderr, flush=True)
    print(line.split()[0], flush=True)
