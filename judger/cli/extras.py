from importlib.util import find_spec

from judger.errors import CallerError
from judger.sandbox.machine import require_linux

_SERVER = (
    "dj_database_url", "django", "django_ace", "latex2mathml", "mdit_py_plugins", "ninja", "tomlkit",
    "waitress", "whitenoise",
)  # fmt: skip


def require_server(command: str) -> None:
    require_linux(command)
    if not all(map(find_spec, _SERVER)):
        raise CallerError("This needs the `server` extra. In judger's folder, run: pip install '.[server]'")
