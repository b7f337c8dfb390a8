"""Docker: one container for each job, from the image that the project's Dockerfile builds.

The bot's three streams are named pipes, so that no time of the engine's is charged to it. An engine in a
virtual machine cannot share those. It gives one socket for all three, and threads copy between that and
ordinary pipes. Threads also make the slow calls to the engine, so that the match loop never waits for it.
"""

import os
import re
import resource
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
from docker.types import LogConfig, Mount, Ulimit

from judger.errors import JudgerFault
from judger.sandbox import inside
from judger.sandbox.base import MAX_TASKS, MB, SEE_DOCTOR, Job, Process, Sandbox, Unavailable
from judger.sandbox.batch import check_confinement, shell_status
from judger.sandbox.cgroup import cgroup_of
from judger.sandbox.limits import wanted_limits
from judger.sandbox.measured import MeasuredProcess
from judger.sandbox.meter import ProcMeter
from judger.sandbox.runtime import Runtime
from judger.sandbox.seccomp import Policy, build_filter
from judger.sandbox.workspace import workspace

_NOBODY = 65534
_INIT_TASKS = 2
_INIT = Path(__file__).with_name("docker_init.py")
_STREAM_HEADER = struct.Struct(">BxxxI")
_MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
_ULIMITS = ("core", "nofile", "fsize", "stack")


class Docker(Sandbox):
    name = "docker"

    def __init__(
        self, client: docker.DockerClient, image: str, search_path: str, machine: str, user: tuple[int, int]
    ) -> None:
        self._user = user
        self._filter = build_filter(Policy(True, True, file_metadata=True, cgroup=True, machine=machine))
        self._client = client
        self._image = image
        self._search_path = search_path

    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        container = _Container(job, cleanup, self._client)
        with _engine_errors():
            container.start(self._image, self._filter, self._user)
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


class _Container(MeasuredProcess):
    def __init__(self, job: Job, cleanup: ExitStack, client: docker.DockerClient) -> None:
        super().__init__(job, cleanup)
        self._api = client.api
        self._name = workspace().unique_name()
        self._threads: list[threading.Thread] = []
        self._killed = False
        self._state: dict[str, Any] | None = None  # once it has ended
        self._lost: JudgerFault | None = None

    def start(self, image: str, call_filter: bytes, user: tuple[int, int]) -> None:
        self.cleanup.enter_context(workspace().noted("container", self._name))
        self.cleanup.callback(self._join_threads)
        self.cleanup.callback(self._remove)
        self._create(image, call_filter, user)
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        attachment = self._api.attach_socket(self._name, streams)
        # A copy of our own: the library's has a timeout, and closes when it is collected.
        connection = self.cleanup.enter_context(socket.socket(fileno=os.dup(attachment.fileno())))
        attachment.close()
        connection.setblocking(True)
        self._api.start(self._name)
        pid = self._local_pid()
        self.meter = ProcMeter(pid, self.files, helpers=1, cgroup=cgroup_of(pid) if pid else None)
        self.meter.hold_to(self.core)
        relayed = {}
        if pid:
            self.stdin = self._named_pipe("0", os.O_RDWR)
            self.stdout, self.stderr = self._named_pipe("1", os.O_RDONLY), self._named_pipe("2", os.O_RDONLY)
        self._await_init(connection, f"{self.core}\n" if pid else "relay\n")
        if not pid:
            (to_bot, self.stdin), (self.stdout, out), (self.stderr, err) = os.pipe(), os.pipe(), os.pipe()
            os.set_blocking(out, False)
            os.set_blocking(err, False)
            relayed = {1: out, 2: err}
            self._in_thread(_pump_in, to_bot, connection)
            for fd in (self.stdin, self.stdout, self.stderr):
                self.cleanup.callback(os.close, fd)
        self._in_thread(self._pump_out, connection, relayed)
        self.cleanup.callback(_hang_up, connection)

    def exit_status(self) -> int | None:
        if self._lost:
            raise self._lost
        return shell_status(self._state["ExitCode"]) if self._state else None

    def kill(self) -> None:
        if not self._killed:
            self._killed = True
            self._in_thread(self._ask_to_kill)

    def _killed_for_memory(self) -> bool:
        return super()._killed_for_memory() or (self._state is not None and self._state["OOMKilled"])

    def _named_pipe(self, name: str, access: int) -> int:
        os.mkfifo(path := f"{self.notices}/{name}")
        os.chmod(path, 0o666)
        fd = os.open(path, access | os.O_NONBLOCK)
        self.cleanup.callback(os.close, fd)
        return fd

    def _await_init(self, connection: socket.socket, order: str) -> None:
        """Tell it where the bot runs. It answers with one byte, just before the bot starts."""
        connection.sendall(order.encode())
        answer = connection.recv(_STREAM_HEADER.size + 1, socket.MSG_WAITALL)
        if answer != _STREAM_HEADER.pack(1, 1) + b".":
            # Each piece of the complaint has a header of its own.
            said = re.sub(rb"(?s)[\1\2]\0\0\0.{4}", b"", answer + connection.recv(4096))
            complaint = said.decode(errors="replace")
            raise JudgerFault(f"The container did not start: {complaint.strip()}.{SEE_DOCTOR}")

    def _in_thread(self, work: Callable[..., None], *arguments: object) -> None:
        thread = threading.Thread(target=work, args=arguments, name="judger-docker", daemon=True)
        thread.start()
        self._threads.append(thread)

    def _create(self, image: str, call_filter: bytes, user: tuple[int, int]) -> None:
        job = self.job
        if job.writable and user[0] == _NOBODY and os.getuid() == 0:
            for path in (Path(job.folder), *Path(job.folder).rglob("*")):
                os.lchown(path, *user)
        inside.write_notices(self, user, call_filter)
        lent = {path: path for path in job.readable} | {inside.NOTICES: self.notices}
        lent |= {f"/etc/{name}": f"{self.notices}/{name}" for name in ("passwd", "group")}
        lent[inside.ONLINE_CPUS] = f"{self.notices}/online"
        start, sizes = "", {"/tmp": job.scratch_mb * MB}
        if not job.writable:
            lent[inside.FILES] = job.folder
            start, sizes[job.folder] = inside.stage_folder(self)
        mounts = [Mount(path, source, type="bind", read_only=True) for path, source in lent.items()]
        mounts += [Mount(job.folder, job.folder, type="bind")] if job.writable else []
        wanted = wanted_limits(job.memory_mb, job.scratch_mb)
        limits = {name: wanted[getattr(resource, f"RLIMIT_{name.upper()}")] for name in _ULIMITS}
        self._api.create_container(
            image,
            name=self._name,
            entrypoint=["python3", "-I", "-S", "-c", _INIT.read_text("utf-8")],
            command=[inside.NOTICES, start, *job.command],
            environment=self.environment("/tmp", inside.NOTICES),
            use_config_proxy=False,  # the user's proxy settings can hold passwords
            working_dir=job.folder,
            user="{}:{}".format(*user),
            stdin_open=True,
            labels=["judger"],
            network_disabled=True,
            host_config=self._api.create_host_config(
                mounts=mounts,
                tmpfs={path: f"size={size},uid={user[0]},mode=1777,exec" for path, size in sizes.items()},
                ulimits=[Ulimit(name=name, soft=soft, hard=hard) for name, (soft, hard) in limits.items()],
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
        """Return its process id, or None if that is not ours to see, as in a virtual machine."""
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
                data = source.read(length)
                if stream in pipes:
                    self._write(pipes[stream], data)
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
        remove_container(self._name, self._api)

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


def remove_container(name: str, api: docker.APIClient | None = None) -> None:
    for _ in range(2):  # the engine gives up on a container that ends just as it is about to kill it
        with suppress(DockerException, OSError):
            (api or docker.from_env().api).remove_container(name, force=True)
            return


def open_sandbox() -> Sandbox:
    name = os.environ.get("JUDGER_IMAGE", "judger")
    try:
        client = docker.from_env()
        if not client.api.base_url.startswith("http+docker://localhost"):
            raise Unavailable("the engine must be on this machine, behind a unix socket; check DOCKER_HOST")
        image, engine = client.images.get(name).attrs, client.info()
    except ImageNotFound:
        raise Unavailable(f"there is no image `{name}`; run `docker build -t {name} .` in a clone") from None
    except (DockerException, OSError):
        raise Unavailable("no Docker engine answers; start one, or set DOCKER_HOST") from None
    if not (engine.get("MemoryLimit") and engine.get("PidsLimit")):
        raise Unavailable("its engine cannot limit memory and processes; a rootless one needs cgroup v2")
    variables = dict(entry.split("=", 1) for entry in image["Config"].get("Env") or [])
    search_path = variables.get("PATH", "/usr/local/bin:/usr/bin:/bin")
    machine = _MACHINES.get(image["Architecture"], "this image")
    sandbox = Docker(client, image["Id"], search_path, machine, _container_user(engine))
    check_confinement(sandbox)
    check_confinement(sandbox, as_build=True)  # only a build writes to a folder of this machine's
    return sandbox


def _container_user(engine: dict[str, Any]) -> tuple[int, int]:
    """Return the user and group that can write to our folders, and are not this machine's root."""
    if "name=rootless" in (engine.get("SecurityOptions") or ()):
        return 0, 0  # which such an engine maps to the user who runs it
    return (_NOBODY, _NOBODY) if os.getuid() == 0 else (os.getuid(), os.getgid())
