"""The protocol's example board, and a shortest solution for each of its tokens."""

from pathlib import Path

from judger_logic.netroboter.wire import decode_position

PPR, *_lines = (Path(__file__).parent / "data" / "example.txt").read_text().splitlines()
SLIDES = {token: slides for token, *slides in map(str.split, _lines)}  # as in SC_DEP


def aimed_at(token):
    position = decode_position(PPR)
    position.target = token
    return position


def requests(slides):
    return [text for slide in slides for text in (f"CS_SEL {slide[0]}", f"CS_DIR {slide[1]}")]
