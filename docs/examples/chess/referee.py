"""Runs a game of chess between two engines, which it asks for their moves in UCI."""

import json
import random

import chess

from judger_logic.games import Game, Option
from judger_logic.referee import (
    Audience,
    Failed,
    Finish,
    Listen,
    Refuse,
    Round,
    Send,
    SetBank,
    Show,
    Start,
    Verdict,
)

from .book import draw_opening

MAX_LINE = 10_000
SECONDS_TO_GET_READY = 10
SECONDS_FOR_NODES = 60  # only a guard against an engine that hangs
COLORS = ("White", "Black")  # by seat
PIECES = {symbol: chess.Piece.from_symbol(symbol) for symbol in "PNBRQKpnbrqk"}


class Chess:
    def handle(self, event, now):
        if isinstance(event, Start):
            return self._start(event)
        if isinstance(event, Failed):
            cause = "ran out of time" if event.verdict == Verdict.TLE else "crashed"
            return [self._finish(1 - event.seat, f"{COLORS[event.seat]} {cause}")]
        if event.seat in self.unready:
            return self._prepare(event)
        return self._move(event)

    def _start(self, start):
        self.options = start.options
        self.board = chess.Board()
        if self.options["opening"]:
            self.board = draw_opening(start.map, random.Random(start.seed))
        self.start = self.board.root().fen()
        self.moves = " ".join(move.uci() for move in self.board.move_stack)
        self.clocks = [self.options["clock_ms"] / 1000] * 2
        self.unready = {0, 1}
        commands = [self._show()]
        for seat in (0, 1):
            commands += [Send(seat, "uci"), Listen(seat, MAX_LINE, SECONDS_TO_GET_READY)]
        return commands

    def _prepare(self, message):
        """Take an engine through `uciok` and `readyok`. The game begins when both are ready."""
        seat = message.seat
        if message.text.startswith("uciok"):
            return [Send(seat, "ucinewgame"), Send(seat, "isready"), Listen(seat, MAX_LINE)]
        self.unready.remove(seat)
        return [] if self.unready else self._ask()

    def _ask(self):
        seat = int(self.board.turn == chess.BLACK)
        start = "startpos" if self.start == chess.STARTING_FEN else f"fen {self.start}"
        commands = [
            Round(self.board.ply()),
            Send(seat, f"position {start} moves {self.moves}" if self.moves else f"position {start}"),
        ]
        if nodes := self.options["nodes"]:
            return [*commands, Send(seat, f"go nodes {nodes}"), Listen(seat, MAX_LINE, SECONDS_FOR_NODES)]
        (white, black), more = (int(1000 * left) for left in self.clocks), self.options["increment_ms"]
        go = f"go wtime {white} btime {black} winc {more} binc {more}"
        return [*commands, Send(seat, go), SetBank(seat, self.clocks[seat]), Listen(seat, MAX_LINE, 0)]

    def _move(self, message):
        seat, words = message.seat, message.text.split()
        if words[:1] != ["bestmove"]:
            return [Listen(seat, MAX_LINE)]
        if not (move := self._legal_move(words[1:2])):
            problem = f"That is no legal move in {self.board.fen()}."
            finish = self._finish(1 - seat, f"{COLORS[seat]} made an illegal move")
            return [Refuse(seat, "illegal move", problem), finish._replace(verdicts={seat: ("IA", problem)})]
        self.clocks[seat] = message.bank + self.options["increment_ms"] / 1000
        self.board.push(move)
        self.moves = f"{self.moves} {move.uci()}".lstrip()
        ending = self._ending(seat)
        return [self._show(), *([ending] if ending else self._ask())]

    def _legal_move(self, words):
        try:
            return self.board.parse_uci("".join(words))  # the null move 0000 is false
        except ValueError:
            return None

    def _ending(self, mover):
        board = self.board
        if not any(board.generate_legal_moves()):
            is_mate = board.is_check()
            return (
                self._finish(mover, f"{COLORS[mover]} mates") if is_mate else self._finish(None, "stalemate")
            )
        if board.is_insufficient_material():
            return self._finish(None, "neither side can mate")
        if board.halfmove_clock >= 100:
            return self._finish(None, "fifty moves passed with no capture or pawn move")
        if board.halfmove_clock >= 8 and board.is_repetition():
            return self._finish(None, "the position came three times")
        if len(board.move_stack) >= 2 * self.options["moves"]:
            return self._finish(None, "the limit of moves was reached")
        return None

    def _finish(self, winner, reason):
        if winner is not None and self.board.has_insufficient_material(winner == 0):
            winner, reason = None, f"{reason}, but {COLORS[winner]} cannot mate"
        scores = [0.5, 0.5] if winner is None else [1 - winner, winner]
        return Finish(scores, reason, summary={"start": self.start, "moves": self.moves})

    def _show(self):
        squares = ["."] * 64
        for symbol, piece in PIECES.items():
            for square in chess.scan_forward(self.board.pieces_mask(piece.piece_type, piece.color)):
                squares[square] = symbol
        text = "".join(squares)
        grid = [text[start : start + 8] for start in range(56, -1, -8)]
        return Show(json.dumps({"grid": grid}))


GAME = Game(
    "Chess",
    Chess,
    seats=range(2, 3),
    options={
        "clock_ms": Option(8000, range(10, 10**8 + 1), "each side's time for the game"),
        "increment_ms": Option(80, range(10**6 + 1), "the time that each move adds"),
        "nodes": Option(0, range(10**9 + 1), "search so many nodes a move, with no clock; 0 uses the clock"),
        "moves": Option(200, range(1, 6001), "the game is drawn after so many moves of each side"),
        "opening": Option(0, range(2), "1 starts from a line of the book"),
    },
    framing="lines",
    answers=["uciok", "readyok", "bestmove"],
    bank=8,
    maps="books",
    same_deal=True,
    messages=Audience.PUBLIC,
)
