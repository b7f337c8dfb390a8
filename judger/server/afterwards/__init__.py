"""What follows the events: marks in a gradebook, source for a plagiarism checker, and a static site."""
