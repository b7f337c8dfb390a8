"""Bids the shortest solution, or passes when its time runs short."""

from judger_sdk.netroboter import AiClient, Move, solve


class SolverBot(AiClient):
    nickname = "solver"

    def think(self) -> list[Move] | None:
        moves = solve(self.simulator(), seconds=0.75 * self.time_left())
        self.note(f"The shortest solution has {len(moves)} moves" if moves else "No solution in time")
        return moves


if __name__ == "__main__":
    SolverBot().run()
