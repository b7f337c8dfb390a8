"""Play over TCP (docs/network.md).

The server: `listener` accepts connections, each a `remote_seat` with limits; `lobby` names and groups them;
a `table` plays one game; `server` keeps the tables going. The client: `guest` gets in, for a person or a bot.
"""
