"""Only ends its rounds."""

from judger_sdk.miracle import AiClient

if __name__ == "__main__":
    AiClient().run()
