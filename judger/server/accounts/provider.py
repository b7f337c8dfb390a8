"""Talks to the OpenID Connect provider through Authlib, which checks the state, the nonce and the token."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import MismatchingStateError
from authlib.integrations.django_client import DjangoOAuth2App, OAuth
from django.core.cache import cache
from django.http import HttpRequest
from django.urls import reverse
from joserfc.errors import JoseError

from judger.server.contest import Refused, config, link
from judger.text import one_line

_SECONDS = 5
_SECONDS_TO_REST = 15  # after it has timed out
_threads = threading.Semaphore(4)  # half of the web server's, so that a silent provider stops no other page

log = logging.getLogger(__name__)


def address_to_sign_in(request: HttpRequest) -> str:
    """Begin a sign-in in this session, and return where the browser goes."""
    with _asking() as client:
        return client.authorize_redirect(request, link(request, reverse("oidc-return"))).url


def who_returned(request: HttpRequest) -> tuple[str, str, Mapping[str, Any]]:
    """End this session's sign-in, and return its issuer, its subject and the claims."""
    if request.GET.get("error") == "access_denied":
        raise Refused(f"The sign-in at {config().oidc_name} was cancelled or denied.", 403)
    with _asking() as client:
        token = client.authorize_access_token(request)
        signed = token["userinfo"]
        claims = signed if config().oidc_claim in signed else client.userinfo(token=token)
        if claims["sub"] != signed["sub"]:  # OpenID Connect Core 5.3.2, which Authlib leaves to us
            raise ValueError("its user info is about someone other than its ID token")
        return signed["iss"].rstrip("/"), signed["sub"], claims


@contextmanager
def _asking() -> Iterator[DjangoOAuth2App]:
    contest = config()
    issuer = contest.oidc_issuer or ""
    advice = "Try again soon, or use a password. If it goes on, tell the organiser."
    failure = Refused(f"Signing in with {contest.oidc_name} does not work just now. {advice}", 503)
    if cache.get(__name__) or not _threads.acquire(timeout=1):
        raise failure
    try:
        client = _client(issuer, contest.oidc_client_id, contest.oidc_client_secret)
        if (named := str(client.load_server_metadata()["issuer"])).rstrip("/") != issuer:
            raise ValueError(f"it calls itself {named}, unlike `oidc_issuer`")
        yield client
    except MismatchingStateError:
        raise Refused("That sign-in is too old, or began in another browser. Sign in again.") from None
    except (requests.RequestException, AuthlibBaseError, JoseError, ValueError, KeyError) as error:
        if isinstance(error, requests.Timeout):
            cache.set(__name__, True, _SECONDS_TO_REST)
        log.warning("A sign-in at %s failed: %s", issuer, one_line(repr(error), 300))
        raise failure from None
    finally:
        _threads.release()


@lru_cache(maxsize=1)  # it keeps the provider's addresses and keys
def _client(issuer: str, client_id: str, secret: str) -> DjangoOAuth2App:
    options = {"scope": "openid email profile", "code_challenge_method": "S256", "default_timeout": _SECONDS}
    client: DjangoOAuth2App = OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs=options,
    )
    return client
