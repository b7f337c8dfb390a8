"""What a job finds in a file system of its own, which bubblewrap and Docker give it."""

import os

from judger.sandbox.base import MB, Process
from judger.sandbox.folders import lay_out

NOTICES = "/run/judger"
FILES = "/run/bot"  # the bot's files, read-only; its working folder takes their usual path
ONLINE_CPUS = "/sys/devices/system/cpu/online"  # where the C library counts the cores


def write_notices(process: Process, user: tuple[int, int], call_filter: bytes) -> None:
    contents = {
        "passwd": b"bot:x:%d:%d:bot:/tmp:/bin/sh\n" % user,
        "group": b"bot:x:%d:\n" % user[1],
        "online": b"0\n",
        "filter": call_filter,
    }
    for name, content in contents.items():
        with open(f"{process.notices}/{name}", "wb", buffering=0) as file:
            os.fchmod(file.fileno(), 0o644)
            file.write(content)


def stage_folder(process: Process) -> tuple[str, int]:
    """Return the folder that the job must copy to the tmpfs in which it works, and that tmpfs's size."""
    layout = lay_out(process.job.folder, process.job.memory_mb)
    size = process.job.scratch_mb * MB + layout.size
    if not layout.links:
        return FILES, size
    os.mkdir(start := f"{process.notices}/start")
    os.chmod(start, 0o755)
    layout.make(start, FILES)
    return f"{NOTICES}/start", size
