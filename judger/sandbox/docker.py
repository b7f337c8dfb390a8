"""Docker: one container for each job, from the image that the project's Dockerfile builds.

The engine gives one socket for all three streams. Threads copy between it and ordinary pipes, and make
the slow calls to the engine, so that the match loop sees a container as it sees any process.
"""

import os
import select
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import docker
from docker.errors import DockerException, ImageNotFound
from docker.types import LogConfig, Mount

from judger.errors import JudgerFault
from judger.sandbox.base import (
    MAX_TASKS,
    MB,
    SEE_DOCTOR,
    Job,
    Process,
    Sandbox,
    Unavailable,
    allocation_ceiling,
)
from judger.sandbox.batch import check_confinement, shell_status
from judger.sandbox.meter import Meter
from judger.sandbox.runtime import Runtime
from judger.sandbox.workspace import workspace

_NOBODY = 65534
_INIT_TASKS = 2
_INIT = Path(__file__).with_name("docker_init.py")
_STREAM_HEADER = struct.Struct(">BxxxI")


class Docker(Sandbox):
    name = "docker"

    def __init__(self, client: docker.DockerClient, image: str, search_path: str) -> None:
        self._client = client
        self._image = image
        self._search_path = search_path

    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        container = _Container(job, cleanup, self._client)
        with _engine_errors():
            container.start(self._image)
        return container

    def protections(self) -> dict[str, str]:
        return {
            "files": "container",
            "network": "namespace",
            "memory": "cgroup",
            "processes": "cgroup",
            "scratch": "tmpfs",
        }

    def runtime(self, python: str | None) -> Runtime:
        return Runtime(python or "python3", {"PATH": self._search_path}, shown=(), image=self._image)


class _Container(Process):
    def __init__(self, job: Job, cleanup: ExitStack, client: docker.DockerClient) -> None:
        super().__init__(job, cleanup)
        self._api = client.api
        self._name = workspace().unique_name()
        self._threads: list[threading.Thread] = []
        self._killed = False
        self._state: dict[str, Any] | None = None  # once it has ended
        self._lost: JudgerFault | None = None

    def start(self, image: str) -> None:
        self.cleanup.enter_context(workspace().noted("container", self._name))
        self.cleanup.callback(self._join_threads)
        self.cleanup.callback(self._remove)
        self._create(image)
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        attachment = self._api.attach_socket(self._name, streams)
        # A copy of our own: the library's has a timeout, and closes when it is collected.
        connection = self.cleanup.enter_context(socket.socket(fileno=os.dup(attachment.fileno())))
        attachment.close()
        connection.setblocking(True)
        self._api.start(self._name)
        self.meter = Meter(self._local_pid(), helpers=1)
        (to_bot, self.stdin), (self.stdout, out), (self.stderr, err) = os.pipe(), os.pipe(), os.pipe()
        os.set_blocking(out, False)
        os.set_blocking(err, False)
        self._in_thread(_pump_in, to_bot, connection)
        self._in_thread(self._pump_out, connection, {1: out, 2: err})
        self.cleanup.callback(_hang_up, connection)
        for fd in (self.stdin, self.stdout, self.stderr):
            self.cleanup.callback(os.close, fd)

    def exit_status(self) -> int | None:
        if self._lost:
            raise self._lost
        return shell_status(self._state["ExitCode"]) if self._state else None

    def kill(self) -> None:
        if not self._killed:
            self._killed = True
            self._in_thread(self._ask_to_kill)

    def _killed_for_memory(self) -> bool:
        return self._state is not None and self._state["OOMKilled"]

    def _in_thread(self, work: Callable[..., None], *arguments: object) -> None:
        thread = threading.Thread(target=work, args=arguments, daemon=True)
        thread.start()
        self._threads.append(thread)

    def _create(self, image: str) -> None:
        job = self.job
        user = (_NOBODY, _NOBODY) if os.getuid() == 0 else (os.getuid(), os.getgid())
        if job.writable and os.getuid() == 0:
            for path in (Path(job.folder), *Path(job.folder).rglob("*")):
                os.lchown(path, *user)
        mounts = [Mount(path, path, type="bind", read_only=True) for path in job.readable]
        limits = [str(allocation_ceiling(job)), str(job.scratch_mb * MB)]
        self._api.create_container(
            image,
            name=self._name,
            entrypoint=["python3", "-I", "-S", "-c", _INIT.read_text()],
            command=[*limits, *job.command],
            environment={**job.env, "HOME": "/tmp", "TMPDIR": "/tmp"},
            working_dir=job.folder,
            user="{}:{}".format(*user),
            stdin_open=True,
            labels=["judger"],
            network_disabled=True,
            host_config=self._api.create_host_config(
                mounts=[*mounts, Mount(job.folder, job.folder, type="bind", read_only=not job.writable)],
                tmpfs={"/tmp": f"size={job.scratch_mb}m,mode=1777,exec"},
                shm_size=job.scratch_mb * MB,
                read_only=True,
                network_mode="none",
                cap_drop=["ALL"],
                security_opt=["no-new-privileges"],
                mem_limit=job.memory_mb * MB,
                memswap_limit=job.memory_mb * MB,
                pids_limit=MAX_TASKS + _INIT_TASKS,
                log_config=LogConfig(type="none"),
            ),
        )

    def _local_pid(self) -> int | None:
        """None if the engine's processes are not ours to see, as when it runs in a virtual machine."""
        details = self._api.inspect_container(self._name)
        pid: int = details["State"]["Pid"]
        with suppress(OSError):
            if details["Id"] in Path(f"/proc/{pid}/cgroup").read_text():
                return pid
        return None

    def _pump_out(self, connection: socket.socket, pipes: dict[int, int]) -> None:
        with suppress(OSError, struct.error), connection.makefile("rb") as source:
            while True:
                stream, length = _STREAM_HEADER.unpack(source.read(_STREAM_HEADER.size))
                self._write(pipes[stream], source.read(length))
        try:
            with _engine_errors():
                self._api.wait(self._name)
                self._state = self._api.inspect_container(self._name)["State"]
        except JudgerFault as fault:
            self._lost = None if self._killed else fault
        for fd in pipes.values():
            os.close(fd)

    def _write(self, pipe: int, data: bytes) -> None:
        while data:
            try:
                data = data[os.write(pipe, data) :]
            except BlockingIOError:
                # The engine cannot end a container whose output nobody takes.
                if self._killed:
                    return
                select.select([], [pipe], [], 0.05)

    def _ask_to_kill(self) -> None:
        with suppress(DockerException, OSError):  # it has ended already
            self._api.kill(self._name)

    def _remove(self) -> None:
        self._killed = True
        with suppress(DockerException, OSError):
            self._api.remove_container(self._name, force=True)

    def _join_threads(self) -> None:
        for thread in self._threads:
            thread.join()


def _pump_in(pipe: int, connection: socket.socket) -> None:
    with suppress(OSError), open(pipe, "rb", buffering=0) as source:
        while data := source.read(1 << 16):
            connection.sendall(data)


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@contextmanager
def _engine_errors() -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        raise JudgerFault(f"The Docker engine failed: {error}.{SEE_DOCTOR}") from None


def remove_container(name: str) -> None:
    with suppress(DockerException, OSError):
        docker.from_env().api.remove_container(name, force=True)


def open_sandbox() -> Sandbox:
    name = os.environ.get("JUDGER_IMAGE", "judger")
    try:
        client = docker.from_env()
        if not client.api.base_url.startswith("http+docker://localhost"):
            raise Unavailable("the engine must be on this machine, behind a unix socket; check DOCKER_HOST")
        image = client.images.get(name).attrs
    except ImageNotFound:
        raise Unavailable(f"there is no image `{name}`; run `docker build -t {name} .` in a clone") from None
    except (DockerException, OSError):
        raise Unavailable("no Docker engine answers; start one, or set DOCKER_HOST") from None
    variables = dict(entry.split("=", 1) for entry in image["Config"].get("Env") or [])
    sandbox = Docker(client, image["Id"], variables.get("PATH", "/usr/local/bin:/usr/bin:/bin"))
    check_confinement(sandbox)
    return sandbox
