"""Files of /proc that are kept open read as fresh ones do."""

import subprocess
import sys
from contextlib import closing

import psutil

from judger.sandbox import procfs


def test_an_open_file_shows_each_change_and_then_the_end_of_its_process():
    rename = "input(); open('/proc/self/comm', 'w').write('later'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with closing(procfs.OpenFiles(24)) as files:
        with subprocess.Popen([sys.executable, "-c", rename], **pipes) as child:
            assert b"later" not in files.read(path := f"/proc/{child.pid}/stat")
            child.stdin.write(b"\n")
            child.stdout.readline()
            assert b"(later)" in files.read(path)
            child.kill()
        assert files.read(path) == b""


def test_few_files_are_open_at_once_and_none_in_the_end(tmp_path):
    process, files = psutil.Process(), procfs.OpenFiles(24)
    before = process.num_fds()
    for number in range(100):
        (path := tmp_path / str(number)).write_text(str(number))
        assert files.read(str(path)) == b"%d" % number
        assert process.num_fds() < before + 30
    files.close()
    assert files.read(str(path)) == b"99"
    assert process.num_fds() <= before
