"""Draws an opening from a book, which is a map of this game."""

import chess

from judger_logic.referee import BadMap


def draw_opening(book, luck):
    """Return the board after one of the book's lines: a position in FEN or EPD, or moves."""
    lines = [line for line in book.text.splitlines() if line.strip() and not line.startswith("#")]
    if not lines:
        raise BadMap(f"The book {book.name} is empty.")
    line = luck.choice(lines)
    try:
        board = chess.Board(" ".join(line.split()[:4])) if "/" in line else _play(line.split(), luck)
    except ValueError as error:
        raise BadMap(f"The book {book.name} has a bad line: {error}") from None
    if not board.is_valid() or board.is_game_over():
        raise BadMap(f"No game can start from this line of the book {book.name}: {line}")
    return board


def _play(words, luck):
    board = chess.Board()
    for word in words:
        if word == "*":
            board.push(luck.choice(_quiet_moves(board) or list(board.legal_moves)))
        elif move := word.rpartition(".")[2]:  # after its number, if it has one
            board.push_san(move)
    return board


def _quiet_moves(board):
    return [
        move
        for move in board.legal_moves
        if move.from_square != board.king(board.turn)
        and not board.is_capture(move)
        and not board.is_attacked_by(not board.turn, move.to_square)
    ]
