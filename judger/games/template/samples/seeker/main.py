"""Heads for the most fireflies per step, and counts on a few in the dark."""

from judger_game.sdk import AiClient


class Bot(AiClient):
    def play(self):
        hope = self.param("hope", 0.4)
        worth = {cell: hope for cell, letter in self.known.items() if letter == "?"} | self.fireflies()
        routes = {cell: route for cell, route in self.routes().items() if route and cell in worth}
        if not routes:
            return "wait"
        goal = max(routes, key=lambda cell: worth[cell] / len(routes[cell]))
        self.mark(goal, "goal")
        return routes[goal][0]


Bot().run()
