"""A netRoboter bot to build on. It moves one robot only, and so misses what the others could help with.

In a contest's workshop, press Play. In a terminal:
    judger match --game netroboter . sample:random
    judger replay --open
"""

from judger_sdk.netroboter import AiClient, Move, Simulator


class MyBot(AiClient):
    def think(self) -> list[Move] | None:
        start = self.simulator()
        robot = start.finishers[0]
        queue: list[tuple[Simulator, list[Move]]] = [(start, [])]
        seen = {start.robots[robot]}
        for position, moves in queue:
            if position.is_solved:
                self.note(f"{len(moves)} moves")  # shows in the replay
                return moves
            for move in position.legal_actions():
                if move[0] == robot and position.destination(move) not in seen:
                    seen.add(position.destination(move))
                    queue.append((position.after(move), [*moves, move]))
        return None  # a pass


if __name__ == "__main__":
    MyBot().run()
