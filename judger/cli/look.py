"""Asks the server whether a working folder is out of date. As a program, it takes the folder's path."""

import sys
from contextlib import suppress
from pathlib import Path

from judger.cli.sign_in import known_token
from judger.cli.working_folder import WorkingFolder, open_working_folder
from judger.errors import JudgerError
from judger.server.client import ContestClient


def look(folder: WorkingFolder, client: ContestClient) -> None:
    with suppress(JudgerError):
        folder.note_stamp(client.terms()["stamp"])


if __name__ == "__main__" and (found := open_working_folder(Path(sys.argv[1]))):
    look(found, ContestClient(found.server, known_token(found.server)))
