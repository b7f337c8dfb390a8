def describe(before, seat, message, after):
    return f"plays {message.split()[1]}" if message.startswith("bestmove ") else "gets ready"
