from judger_logic.menu import Choice, Menu


def menu(seat, heard):
    return Menu("Choose a square", [Choice(f"Square {n}", then=n, cell=int(n)) for n in heard[-1].split()])
