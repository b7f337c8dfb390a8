"""Prints the games of runs or logs as PGN: python to_pgn.py RUN_OR_LOG..."""

import os
import sys

import chess.pgn

import judger


def as_pgn(match):
    board = chess.Board(match.summary["start"])
    for move in match.summary["moves"].split():
        board.push_uci(move)
    game = chess.pgn.Game.from_board(board)
    white, black = (player.name.replace("\\", "/").replace('"', "'") for player in match.players)
    result = {0: "1-0", 1: "0-1", None: "1/2-1/2"}[match.winner]
    game.headers.update(White=white, Black=black, Result=result)
    game.end().comment = match.reason
    return str(game)


def matches_in(path):
    matches = judger.read_matches(path) if os.path.isdir(path) else [judger.read_log(path).result]
    for match in filter(None, matches):
        if "moves" not in match.summary:
            sys.exit(f"{path} holds {match.game}, and not chess.")
        yield match


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        for path in sys.argv[1:] or sys.exit(__doc__):
            for match in matches_in(path):
                print(as_pgn(match), end="\n\n")
    except judger.JudgerError as error:
        sys.exit(str(error))
