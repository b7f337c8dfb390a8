"""The browser viewer: the data that it is given, and the shell that every game shares."""
