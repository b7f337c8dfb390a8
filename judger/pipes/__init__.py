"""Pipes and sockets that never block: the poller, buffered channels and captured output."""
