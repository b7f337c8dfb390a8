"""Declares the filters and tags that every template has."""

from datetime import UTC, datetime
from functools import lru_cache

from django import template
from django.template import defaulttags
from django.template.base import Parser, Token
from django.urls import get_script_prefix, reverse
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe

from judger.match.settings import LIMITS
from judger.runs.ranking import BY_SCORE
from judger.runs.wording import failure_words
from judger.server.accounts.models import User
from judger.server.ladder.games import own_seats
from judger.server.ladder.models import Match, Rules
from judger.server.ladder.standings import LadderRow, Rating
from judger.text import printable
from judger_logic.referee import Verdict

register = template.Library()
register.filter("printable", printable)


@register.filter
def when(moment: datetime, style: str = "") -> str:
    """Write a moment, which server.js shows in the reader's time zone. The style "full" names that zone."""
    moment = moment.astimezone(UTC)
    exact, shown = moment.isoformat(timespec="seconds"), moment.strftime("%Y-%m-%d %H:%M:%S UTC")
    return mark_safe(f'<time datetime="{exact}" class="{escape(style)}">{shown}</time>')


@register.filter
def elo(rating: float) -> str:
    return f"{round(rating):+}".replace("-", "\N{MINUS SIGN}") if round(rating) else "0"


@register.filter
def score(value: float) -> str:
    return BY_SCORE.figure(value).replace("-", "\N{MINUS SIGN}")


@register.filter
def figure(rating: float, by_score: bool) -> str:
    return score(rating) if by_score else elo(rating)


@register.filter
def percent_of(part: int, whole: int) -> str:
    return f"{part / whole:.1%}"


@register.simple_tag
def plot(rating: Rating | LadderRow, scale: tuple[float, float]) -> str:
    """Draw a dot for the rating, on a bar for its interval. `scale` must hold them."""

    def at(value: float) -> str:
        return f"{3 + 94 * (value - scale[0]) / (scale[1] - scale[0] or 1):.1f}%"

    bar = ""
    if rating.low is not None and rating.high is not None:
        bar = f'<line class="interval" x1="{at(rating.low)}" x2="{at(rating.high)}" y1="50%" y2="50%"/>'
    zero = f'<line class="zero" x1="{at(0)}" x2="{at(0)}" y2="100%"/>' * (scale[0] <= 0 <= scale[1])
    dot = "" if rating.rating is None else f'<circle cx="{at(rating.rating)}" cy="50%" r="4"/>'
    return mark_safe(f'<svg aria-hidden="true">{zero}{bar}{dot}</svg>')


@register.filter
def limits(rules: Rules) -> list[tuple[str, str]]:
    """List what each limit is called, and its value with its unit."""
    units = {"X": "\N{MULTIPLICATION SIGN}", "N": ""}
    return [
        (kind.noun, f"{rules.all_limits[name]:,.10g}{units.get(kind.metavar, f' {kind.metavar}')}")
        for name, kind in LIMITS.items()
    ]


@register.filter
def failure(verdict: str) -> str:
    return "" if verdict == Verdict.OK else failure_words(verdict)


@register.tag
def url(parser: Parser, token: Token) -> template.Node:
    """Do as Django's tag does, but work each address out only once. A list has hundreds of them."""
    node = defaulttags.url(parser, token)
    return node if node.asvar or node.kwargs else _AddressNode(node.view_name, node.args, {}, None)


class _AddressNode(defaulttags.URLNode):
    def render(self, context: template.Context) -> str:
        arguments = (str(one.resolve(context)) for one in self.args)
        return _address(get_script_prefix(), self.view_name.resolve(context), *arguments)


@lru_cache(maxsize=4096)
def _address(prefix: str, view: str, *arguments: str) -> str:
    """Return a path as HTML. `reverse` finds the prefix by itself, which is here to keep paths apart."""
    return escape(reverse(view, args=arguments))


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, view: str, label: str, *arguments: int) -> str:
    address = _address(get_script_prefix(), view, *map(str, arguments))
    current = ' aria-current="page"' if escape(context.request.path) == address else ""
    return format_html('<a href="{}"{}>{}</a>', address, mark_safe(current), label)


@register.filter
def played_in(user: object, match: Match) -> bool:
    return isinstance(user, User) and bool(own_seats(user, match))
