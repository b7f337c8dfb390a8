"""The smallest UCI engine: it plays any legal move."""

import random
import sys

import chess

for line in sys.stdin:
    command, *words = line.split()
    if command == "uci":
        print("uciok")
    elif command == "isready":
        print("readyok")
    elif command == "position":
        board = chess.Board(" ".join(words[1:7])) if words[0] == "fen" else chess.Board()
        for move in line.partition(" moves ")[2].split():
            board.push_uci(move)
    elif command == "go":
        print("bestmove", random.choice(list(board.legal_moves)))
