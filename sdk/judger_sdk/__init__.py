"""Write bots in Python. Each game has a module here, such as `judger_sdk.miracle`."""
