"""The families of games that come from public libraries. judger/games/families.py says what one holds."""
