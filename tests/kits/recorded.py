from judger_logic.matchlog import read_log
from tests.support import ROOT


def recorded(game):
    """The different messages that bots got in a released log of a game."""
    records = read_log(ROOT / f"tests/replay/data/v1-{game}.jsonl.gz")
    return list(dict.fromkeys(record["text"] for record in records if record.get("type") == "send"))
