"""`golf deck`."""

from golf_env.cli.options import JsonOption, print_json, print_table
from golf_env.games.cards import DECKS
from golf_env.games.skipbo.rules import FACES

DECKS_NEEDED = 3


def deck(as_json: JsonOption = False) -> None:
    """Show how three 54-card decks make a Skip-Bo pack."""
    copies = {
        rank: {face: DECKS_NEEDED * DECKS["54"][face] for face in faces} for rank, faces in FACES.items()
    }
    counts = {rank: sum(faces.values()) for rank, faces in copies.items()}
    total = sum(counts.values())
    if as_json:
        cards = [{"rank": rank, "faces": copies[rank], "count": counts[rank]} for rank in copies]
        print_json({"decks": DECKS_NEEDED, "total": total, "cards": cards})
        return
    print(f"Three 54-card decks, jokers included, make the {total} cards of Skip-Bo. Suits do not matter.\n")
    rows = [[_in_words(faces), rank, str(counts[rank])] for rank, faces in copies.items()]
    print_table(["ordinary card", "Skip-Bo card", "count"], rows)
    print("\nS is wild. To play with the ordinary faces: golf play --rules skip-bo --set deck=54")


def _in_words(faces: dict[str, int]) -> str:
    names = {face: "joker" if face == "X" else face for face in faces}
    return " and ".join(
        name if len(faces) == 1 else f"{name} ({faces[face]})" for face, name in names.items()
    )
