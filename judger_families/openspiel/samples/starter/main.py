"""Plays any of OpenSpiel's games, though not well. Can you do better?"""

import json
import random
from typing import Any

from judger_sdk.client import Client
from judger_sdk.connection import read_text, send_text


class Bot(Client):
    def play(self, state: dict[str, Any]) -> int:
        """Return one of state["actions"]. The state also has:

        "names"              the name of each of those actions
        "seat"               yours, from 0
        "observation"        what you see now, as text
        "information_state"  where something is hidden: all that you know, if OpenSpiel can say
        "missed"             where it cannot: what you saw after each move since your last turn
        "played"             where nothing is hidden: the actions since you were last asked, chance's too
        """
        index = random.randrange(len(state["actions"]))
        self.note(f"I chose {state['names'][index]}")  # the replay shows notes and prints
        return int(state["actions"][index])

    def run(self) -> None:
        while True:
            state = json.loads(read_text())
            self.start_clock(state["seconds"])  # for self.time_left()
            send_text(str(self.play(state)))
            self.stop_clock()


Bot().run()
