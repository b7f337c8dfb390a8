"""The Start page, and the workshop in which a team writes and plays its bot in the browser."""
