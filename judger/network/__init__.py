"""Play over TCP (docs/network.md).

The server: `door` accepts connections, each a `visitor` with limits; `lobby` names and seats them;
`server` plays one game after another. The client: `guest` gets in, for a person or for a bot.
"""
