"""What a bot is allowed."""

INIT_SECONDS = 10
ROUND_SECONDS = 3  # for all the actions of one round
MAX_BYTES = 1024  # of one message
