"""Who is in a game of netRoboter, and what keeps one player from spoiling it for the rest."""

from collections import Counter
from itertools import count

from judger_logic.netroboter import wire
from judger_logic.netroboter.bidding import RefusedRequest
from judger_logic.referee import Player

MAX_MESSAGE_BYTES = 1024
MAX_MESSAGES = 500  # from one player in one round; one more puts it out
MAX_ANNOUNCEMENTS = 30  # of each verb below, from one player in one round; more are refused
ANNOUNCED = ("CS_PRO", "CS_RAZ", "CS_NICK", "CS_CHAT")  # these bring everyone a long message
MAX_LAPSES = 3  # rounds running in which a player let its time run out


class Participant:
    def __init__(self, seat: int, name: str, remote: bool) -> None:
        self.seat = seat
        self.name = name
        self.remote = remote
        self.ready = remote  # a bot is not, until its first message
        self.duty: tuple[int, str] | None = None  # the round, and what we listen for in it
        self.messages = 0
        self.lapsed = False  # in this round
        self._lapses = 0
        self._announcements: Counter[str] = Counter()

    def read(self, text: str) -> tuple[str, str]:
        """Return its message as a verb and the rest, if that is well formed and within its allowance."""
        self.ready = True
        if self.remote:
            self._lapses = 0
        try:
            verb, rest = wire.decode_request(text)
        except ValueError as error:
            raise RefusedRequest("malformed", str(error)) from None
        self._announcements[verb] += verb in ANNOUNCED
        if self._announcements[verb] > MAX_ANNOUNCEMENTS:
            raise RefusedRequest("too many", f"A player may send {verb} {MAX_ANNOUNCEMENTS} times in a round")
        return verb, rest

    @property
    def is_asleep(self) -> bool:
        return self._lapses >= MAX_LAPSES

    def end_round(self) -> None:
        self._lapses = self._lapses + 1 if self.lapsed else 0
        self.lapsed = False
        self.messages = 0
        self._announcements.clear()


class Roster:
    def __init__(self) -> None:
        self.present: dict[int, Participant] = {}
        self.gone: list[int] = []
        self.scores: list[int] = []  # by seat, of those who left too
        self.guests: list[Participant] = []  # all who have joined over TCP

    def add(self, player: Player) -> Participant:
        seat, taken = len(self.scores), self.names()
        name = next(name for name in (wire.DEFAULT_NAME + str(n) for n in count(seat)) if name not in taken)
        self.present[seat] = Participant(seat, name, player.remote)
        self.scores.append(0)
        if player.remote:
            self.guests.append(self.present[seat])
        return self.present[seat]

    def remove(self, seat: int) -> None:
        del self.present[seat]
        self.gone.append(seat)

    def names(self) -> set[str]:
        return {participant.name for participant in self.present.values()}

    def standings(self) -> list[tuple[str, int]]:
        return [(participant.name, self.scores[seat]) for seat, participant in self.present.items()]

    @property
    def is_deserted(self) -> bool:
        """Whether nobody is left to play for.

        A server's own bots do not play on once their guests have gone.
        """
        if self.guests:
            return not any(participant.remote for participant in self.present.values())
        return not self.present
