"""What `import judger` offers (docs/python.md)."""

from judger.api.bots import Bot
from judger.api.checking import check
from judger.api.match import Log, MatchResult, PlayerResult, play_match, read_log
from judger.api.reports import Report, report
from judger.api.runs import compare, read_matches, read_run, tournament
from judger.api.tuning import tune
from judger.conformance.trial import CheckResult
from judger.errors import BuildFailed, CallerError, GameFault, JudgerError, JudgerFault
from judger.runs.dry_run import Estimate
from judger.runs.progress import Progress
from judger.runs.standings import Standing
from judger.runs.summary import ComparisonResult, RunResult
from judger.runs.tuning import TuningProgress, TuningResult

__all__ = [
    "Bot",
    "BuildFailed",
    "CallerError",
    "CheckResult",
    "ComparisonResult",
    "Estimate",
    "GameFault",
    "JudgerError",
    "JudgerFault",
    "Log",
    "MatchResult",
    "PlayerResult",
    "Progress",
    "Report",
    "RunResult",
    "Standing",
    "TuningProgress",
    "TuningResult",
    "check",
    "compare",
    "play_match",
    "read_log",
    "read_matches",
    "read_run",
    "report",
    "tournament",
    "tune",
]
