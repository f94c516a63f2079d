"""The start screen: what can be played, and the games that are open or saved."""
