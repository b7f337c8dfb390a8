from judger_logic.games import Span


def draw(frame: int) -> list[list[Span]]:
    return [[("o " * frame, "bold")]]


def describe(before: int | None, seat: int, message: str, after: int | None) -> str:
    return f"takes {message}"
