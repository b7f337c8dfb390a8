"""Sets Django up for the contest folder that JUDGER_CONTEST names. Tools such as mypy name none."""

import hashlib
import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from judger.errors import CallerError
from judger.server.folder import VARIABLE, ContestFolder

CONTEST = ContestFolder(Path(os.environ.get(VARIABLE, "/nonexistent")))
_exists = VARIABLE in os.environ
_HERE = Path(__file__).parent


def sqlite(path: Path | str) -> dict[str, Any]:
    """Describe an SQLite file whose commits reach the disk, and whose readers never wait for the writer."""
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
    options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": pragmas}
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path), "OPTIONS": options}


def _postgresql(url: str) -> dict[str, Any]:
    try:
        database: dict[str, Any] = dict(dj_database_url.parse(url))
    except ValueError:
        database = {}
    if database.get("ENGINE") != "django.db.backends.postgresql":
        raise CallerError("DATABASE_URL should be like postgres://user:password@localhost/contest, or unset.")
    # A database that has gone silent is noticed within half a minute.
    patience = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4}
    return database | {"OPTIONS": patience | {"tcp_user_timeout": 30_000} | database.get("OPTIONS", {})}


_url = os.environ.get("DATABASE_URL") if _exists else None
_database = _postgresql(_url) if _url else sqlite(CONTEST.database if _exists else ":memory:")
DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

OWN_APPS = ["accounts", "submissions", "ladder", "events", "workshop", "announcements", "record"]
INSTALLED_APPS = [
    *(
        f"django.contrib.{app}"
        for app in ("admin", "auth", "contenttypes", "sessions", "messages", "humanize")
    ),
    "django.contrib.staticfiles",
    "ninja",
    "django_ace",  # for its static files: the workshop's editor
    *(f"judger.server.{app}" for app in OWN_APPS),
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "judger.server.middleware.Guard",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "judger.server.record.recorder.Recorder",
]
ROOT_URLCONF = "judger.server.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_HERE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["judger.server.tags", "django.contrib.humanize.templatetags.humanize"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "judger.server.pages.about_contest",
                "judger.server.announcements.views.news",
            ],
        },
    }
]

ADDRESS = CONTEST.wanted.address if _exists else None
_parts = urlsplit(ADDRESS or "")
ORIGIN = ADDRESS and f"{_parts.scheme}://{_parts.netloc}"
FORCE_SCRIPT_NAME = _parts.path or None  # the path that every address of ours starts with

STATIC_URL = f"{_parts.path}/static/"
STATICFILES_DIRS = [_HERE / "static"]
WHITENOISE_USE_FINDERS = True
MESSAGE_STORAGE = "judger.server.pages.MessageCookie"
TIME_ZONE = "UTC"
USE_I18N = False
DATA_UPLOAD_MAX_NUMBER_FILES = 1
DATA_UPLOAD_MAX_NUMBER_FIELDS = 6000  # a roster's preview has a field for each group
FILE_UPLOAD_MAX_MEMORY_SIZE = 256 << 10

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "leaderboard"
PASSWORD_RESET_TIMEOUT = 14 * 24 * 3600
SESSION_ENGINE = "judger.server.accounts.sessions"
SESSION_COOKIE_AGE = 60 * 24 * 3600
CSRF_FAILURE_VIEW = "judger.server.pages.stale_form"

SECRET_KEY = CONTEST.key_file.read_text().strip() if _exists else secrets.token_urlsafe(50)
# Browsers share cookies between ports, and a host may serve several contests, even copies of one.
_suffix = hashlib.sha256(f"cookies {SECRET_KEY}{_parts.path}".encode()).hexdigest()[:6]
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = f"session-{_suffix}", f"csrf-{_suffix}"
MESSAGE_COOKIE_NAME, READ_COOKIE_NAME = f"messages-{_suffix}", f"read-{_suffix}"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = _parts.path or "/"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if ADDRESS:
    _host = _parts.hostname or ""
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [ORIGIN]
if ADDRESS and ADDRESS.startswith("https:"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 30 * 24 * 3600  # too short for browsers' preload lists to take it
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "%(asctime)s %(message)s", "datefmt": "%Y-%m-%d %H:%M:%S"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "loggers": {
        "judger.server": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "django": {"handlers": ["stderr"], "level": "ERROR", "propagate": False},
        "django.security": {"level": "CRITICAL"},  # strangers could fill the log
        "waitress.queue": {"level": "ERROR"},
    },
}
