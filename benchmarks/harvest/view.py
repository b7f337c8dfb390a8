import json


def describe(before, seat, message, after):
    orders = json.loads(message)
    return f"moves {len(orders['moves'])} ships" + ", and orders a new one" * orders["build"]
