import sys

card = sys.stdin.buffer.read(int(sys.stdin.buffer.read(6)))
bid = b"5"
sys.stdout.buffer.write(len(bid).to_bytes(4, "big") + bid)
sys.stdout.buffer.flush()
sys.stdin.buffer.read()
