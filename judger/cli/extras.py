from importlib.util import find_spec

from judger.errors import CallerError
from judger.sandbox.machine import require_linux

_SERVER = ("django", "ninja", "waitress", "whitenoise", "tomlkit", "dj_database_url")


def require_server(command: str) -> None:
    require_linux(command)
    if not all(map(find_spec, _SERVER)):
        raise CallerError("This needs the `server` extra. In judger's folder, run: pip install '.[server]'")
