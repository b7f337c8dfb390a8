from importlib.util import find_spec

from judger.errors import CallerError

_SERVER = ("django", "ninja", "waitress", "whitenoise", "tomlkit", "dj_database_url")


def require_server() -> None:
    if not all(map(find_spec, _SERVER)):
        raise CallerError("This needs the `server` extra. In judger's folder, run: pip install '.[server]'")
