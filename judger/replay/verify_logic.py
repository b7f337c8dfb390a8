"""Verifies the log of an outside logic, by running the logic again on the logged messages."""

import time
from bisect import bisect
from collections import defaultdict
from contextlib import closing
from typing import NamedTuple

from judger.errors import JudgerFault
from judger.match.logic_process import SILENCE_SECONDS, LogicProcess, start_logic
from judger.match.past import logged_event, start_event
from judger.match.spec import Settings
from judger.pipes.poller import Poller
from judger.replay.verify import (
    Finding,
    contrast,
    describe,
    result_record,
    verified,
)
from judger_logic.matchlog import Record, sent_bytes
from judger_logic.referee import Failed, Finish, Ignore, Listen, Message, Send

_RERUNS = 4  # of a logic that differs from its log, to see whether it also differs from itself


class _Difference(NamedTuple):
    text: str
    evidence: object  # all that the logic did differently, to compare reruns by


def verify_logic(settings: Settings, header: Record, records: list[Record]) -> Finding:
    first = _rerun(settings, header, records)
    if first is None:
        events = sum(logged_event(record) is not None for record in records)
        return verified(events, is_whole=bool(records) and records[-1]["type"] == "result")
    time.sleep(1)  # some logics take the time of day for their seed
    if any(_rerun(settings, header, records) != first for _ in range(_RERUNS)):
        return Finding(
            "unverifiable",
            "This match is unverifiable: its logic plays differently each time, even with the same seed.",
        )
    return Finding("different", first.text)


def _rerun(settings: Settings, header: Record, records: list[Record]) -> _Difference | None:
    with closing(Poller()) as poller, start_logic(settings, header["seed"], poller, seats=[]) as logic:
        rerun = _Rerun(logic, poller, records)
        try:
            logic.handle(start_event(header), 0.0)
            return rerun.follow(records)
        except JudgerFault as fault:
            return _Difference(f"The logic fails where the log goes on. {fault}", None)


class _Rerun:
    """Seats are compared one by one, as the order between them is a matter of timing."""

    def __init__(self, logic: LogicProcess, poller: Poller, records: list[Record]) -> None:
        self._logic = logic
        self._poller = poller
        self._logged: dict[int, list[tuple[int, bytes]]] = defaultdict(list)
        self._sent: dict[int, list[bytes]] = defaultdict(list)
        self._listened: set[int] = set()
        self._finish: Finish | None = None
        self._last_line = len(records) + 1
        for line, record in enumerate(records, start=2):
            if record["type"] == "send":
                self._logged[record["seat"]].append((line, sent_bytes(record)))

    def follow(self, records: list[Record]) -> _Difference | None:
        failures: dict[int, str] = {}
        for line, record in enumerate(records, start=2):
            event = logged_event(record)
            if isinstance(event, Message | Failed):
                self._wait_for(event.seat, line)
                if event.seat not in self._listened and not self._logic.asked_for_end_states:
                    return self._differs(line, f"seat {event.seat} answers", "it is not listened to", False)
                self._listened.discard(event.seat)
                if isinstance(event, Failed):
                    failures.setdefault(event.seat, event.verdict)
                self._logic.handle(event, record["t"])
            elif record["type"] == "result":
                self._wait_for(None, line)
                logged = describe(record)
                spoke = {one["seat"] for one in records if one["type"] == "message"}
                result = self._finish and result_record(self._finish, failures, record, spoke)
                replayed = describe(result) if result else "no result"
                if replayed != logged:
                    return self._differs(line, logged, replayed, True)
                return self._first_wrong_send(is_whole=True)
        return self._first_wrong_send(is_whole=False)

    def _wait_for(self, seat: int | None, line: int) -> None:
        began = time.monotonic()
        while seat not in self._listened and not self._finish and time.monotonic() < began + SILENCE_SECONDS:
            if seat is not None and self._logic.asked_for_end_states:
                return  # what the log has left of the seats are crashes that those will report
            self._poller.poll(0.05)
            # A logic that reads ahead would take the message in the middle of a pause.
            is_due = time.monotonic() > began + 0.1 and self._has_sent_all_before(line)
            for command in self._logic.commands(next_seat=seat if is_due else None):
                if isinstance(command, Send) and isinstance(command.body, bytes):
                    self._sent[command.seat].append(command.body)
                elif isinstance(command, Listen):
                    self._listened.add(command.seat)
                elif isinstance(command, Ignore):
                    self._listened.discard(command.seat)
                elif isinstance(command, Finish):
                    self._finish = command
            if self._listened and self._first_wrong_send(is_whole=False, only_latest=True):
                return

    def _has_sent_all_before(self, line: int) -> bool:
        return all(len(self._sent[seat]) >= bisect(sends, (line,)) for seat, sends in self._logged.items())

    def _differs(self, line: int, logged: str, replayed: str, is_whole: bool) -> _Difference:
        text = f"The first difference is at line {line}.\n{contrast(logged, replayed)}"
        return self._first_wrong_send(is_whole) or _Difference(text, None)

    def _first_wrong_send(self, is_whole: bool, only_latest: bool = False) -> _Difference | None:
        wrong = []
        for seat in self._logged.keys() | self._sent.keys():
            logged, sent = self._logged[seat], self._sent[seat]
            if is_whole:
                logged, sent = [*logged, (self._last_line, b"nothing")], [*sent, b"nothing"]
            start = max(len(sent) - 1, 0) if only_latest else 0
            pairs = zip(logged[start : len(sent)], sent[start:], strict=False)
            wrong += [(line, seat, old, new) for (line, old), new in pairs if old != new]
        if not wrong:
            return None
        line, seat, old, new = min(wrong)
        old_text, new_text = (f"to seat {seat}: {text.decode(errors='replace')}" for text in (old, new))
        return _Difference(f"The first difference is at line {line}.\n{contrast(old_text, new_text)}", new)
