"""A Diamond bot to build on. The lower total around the last empty cell wins.

In a contest's workshop, press Play. In a terminal:
    judger match --game diamond . sample:random
    judger replay --open
"""

from judger_sdk.diamond import AiClient


class MyBot(AiClient):
    def play(self) -> int:
        position = self.simulator()

        def danger(cell: int) -> int:
            totals = position.totals_around(cell)
            return totals[position.camp] - totals[1 - position.camp]

        # Fill the cell that would be the worst for us if it stayed empty.
        cell = max(position.legal_actions(), key=danger)
        self.mark(cell, f"danger {danger(cell)}")  # shows in the replay
        return cell


if __name__ == "__main__":
    MyBot().run()
