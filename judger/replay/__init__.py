"""What is done with a match's log: showing it, verifying it, debugging a bot, and playing on from it."""
