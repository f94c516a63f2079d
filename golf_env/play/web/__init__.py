"""The card table in a browser. It needs the `web` extra."""

from pathlib import Path

from golf_env.play.session import Session
from golf_env.play.web.lobby.open_games import Lobby
from golf_env.plumbing.errors import require_extra
from golf_env.record import Record


def serve(
    lobby: Lobby, game: Session | tuple[Record, Path] | None, host: str, port: int | None, open_browser: bool
) -> None:
    """Until Ctrl-C. It opens on a session to carry on, a record and its file to review, or the lobby."""
    require_extra("web", "Playing in a browser", "starlette", "uvicorn")
    from golf_env.play.web.server.app import build_app
    from golf_env.play.web.server.listening import address, listen, own_secret, run

    with listen(host, port) as listener:
        lobby.warm_up()
        page, secret = "", own_secret()
        if isinstance(game, Session):
            page = f"#play/{lobby.add_session(game)}"
        elif game:
            page = f"#review/{lobby.add_record(*game)}"
        run(build_app(lobby, secret), listener, address(listener, secret) + page, open_browser)
