
import os, json, time
def read():
    return json.loads(os.read(0, int.from_bytes(os.read(0, 4), "big")))
def say(**message):
    body = json.dumps(message).encode()
    os.write(1, len(body).to_bytes(4, "big") + b"\xff" * 4 + body)
start, began = read(), time.time()
luck = start["config"]["random_seed"] % 1000
scores = []
for seat in (0, 1):
    say(state=seat + 1, listen=[seat], player=[seat], content=[f"{luck}\n"])
    answer = read()
    scores.append(int(answer["content"]) if answer["player"] == seat else -9)
scores[0] += luck % 4
with open(start["replay"], "w") as replay:
    json.dump([began, time.time()], replay)
say(state=-1, end_info=json.dumps(dict(enumerate(scores))))
