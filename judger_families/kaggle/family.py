"""Describes one of Kaggle's games, for the folder that judger makes of this one."""

import json
from pathlib import Path
from typing import Any

PACKAGE = "kaggle-environments"

# Each keeps all its state in its observations, takes its luck from a seed, and hides nothing from a viewer.
# With each is its better agent, which is the sample `starter` here.
_GAMES = {
    "connectx": "negamax",
    "halite": "random",
    "hungry_geese": "greedy",
    "kore_fleets": "balanced",
    "orbit_wars": "starter",
    "planet_wars": "nearest_enemy",
}
_OBSOLETE = ("agentTimeout", "timeout", "runTimeout")
# The schemas seldom give a largest value, and sometimes allow a least one with which the game cannot start.
_LIMITS = {
    "episodeSteps": (2, 2000),
    "size": (8, 51),
    "rows": (4, 50),
    "columns": (4, 50),
    "actTimeout": (0, 600),
    "startingHalite": (1000, 1_000_000),
    "startingKore": (1000, 1_000_000),
    "max_length": (2, 2500),
}
_SAMPLE = '''"""{about}

An agent is the last function of its file. It gets an observation and the configuration.
Print them to see what they hold. It returns its action:

{action}
"""

from kaggle_environments.envs.{game}.{game} import agents


def agent(observation, configuration):
    return agents["{agent}"]({arguments})
'''


def files_for(name: str, parameters: str) -> dict[str, str]:
    if name not in _GAMES:
        raise ValueError(f"of Kaggle's games, judger plays only {', '.join(_GAMES)}.")
    from .episode import SEED_SETTINGS, environment, game_module, utils

    try:
        fixed = {
            key.strip(): json.loads(value) for key, value in map(_pair, filter(None, parameters.split(",")))
        }
    except ValueError:
        raise ValueError("its settings must look like halite(regenRate=0.03,size=15).") from None
    specification = environment(name, json.dumps(fixed)).specification
    settings = {key: one for key, one in specification.configuration.items() if key not in SEED_SETTINGS}
    if unknown := fixed.keys() - settings.keys():
        raise ValueError(f"it has no setting {min(unknown)}. It has {', '.join(settings)}.")
    counts = [count for count in specification.agents if count > 1]
    member = {
        "name": name,
        "title": specification.title + f" ({parameters})" * bool(parameters),
        "seats": [counts[0], counts[-1] + 1, counts[1] - counts[0] if counts[1:] else 1],
        "fixed": fixed,
        "options": {
            key: [one["default"], *_limits(key, one), one["description"]]
            for key, one in settings.items()
            if key not in (*_OBSOLETE, *fixed) and (one["type"] == "integer" or key == "actTimeout")
        },
        "bank": specification.observation.remainingOverageTime.default,
    }
    files = {"member.json": json.dumps(member), "rules.md": _rules(specification, settings, member)}
    agents = game_module(name).agents
    for sample, agent in ({one: one for one in agents} | {"starter": _GAMES[name]}).items():
        arguments = ["observation", "configuration"][: agents[agent].__code__.co_argcount]
        about = f"Plays as Kaggle's agent `{agent}`." + " Can you do better?" * (sample == "starter")
        files[f"samples/{sample}/main.py"] = _SAMPLE.format(
            about=about,
            action=specification.action.description,
            game=name,
            agent=agent,
            arguments=", ".join(arguments),
        )
    page = (utils.envs_path / name / "visualizer/default/dist/index.html").read_text("utf-8")
    bridge = Path(__file__).with_name("player.html").read_text("utf-8")
    return files | {"player.html": page + bridge}


def _pair(setting: str) -> tuple[str, str]:
    key, value = setting.split("=")
    return key, value


def _limits(key: str, schema: Any) -> tuple[int, int]:
    least, most = _LIMITS.get(key, (schema.get("minimum", 1), 20 * schema["default"]))
    return least, most + 1


def _rules(specification: Any, settings: Any, member: dict[str, Any]) -> str:
    """Write a rules page from the game's specification."""

    def listed(fields: Any) -> str:
        shown = {key: one for key, one in fields.items() if key not in _OBSOLETE}
        return "\n".join(f"- `{key}`: {one.get('description', '')}" for key, one in shown.items())

    return "\n\n".join(
        [
            f"# {member['title']}",
            f"{specification.description} This is `{member['name']}` from kaggle-environments, whose code is "
            "the exact rules.",
            "An agent is a Python file. Its last function gets `(observation, configuration)`, and returns "
            f"an action. It has `actTimeout` seconds for each turn, and a bank of {member['bank']} s for the "
            "turns that take longer. After an error, a timeout or an invalid action it comes last.",
            f"## Action\n\n{specification.action.description}",
            f"## Reward\n\n{specification.reward.description}",
            f"## Observation\n\n{listed(specification.observation)}",
            f"## Configuration\n\n{listed(settings)}\n",
        ]
    )
