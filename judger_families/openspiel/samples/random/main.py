"""Plays a random legal action."""

import json
import random

from judger_sdk.connection import read_text, send_text

while True:
    send_text(str(random.choice(json.loads(read_text())["actions"])))
