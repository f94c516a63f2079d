"""The card table in a browser. It needs the `web` extra."""

from collections.abc import Sequence

from golf_env.games.base import Rules
from golf_env.play.session import Session
from golf_env.plumbing.errors import require_extra
from golf_env.plumbing.files import PathLike
from golf_env.record import Record, Seat

DEFAULT_HOST = "127.0.0.1"


def serve(
    rules: Rules,
    *,
    agents: Sequence[str] = (),
    seats: Sequence[Seat] = (),
    coach: str | None = None,
    seed: int | None = None,
    session: Session | None = None,
    review: Record | None = None,
    review_path: PathLike | None = None,
    host: str = DEFAULT_HOST,
    port: int | None = None,
    open_browser: bool = True,
) -> None:
    """Serve the table until Ctrl-C.

    The start screen opens on `rules` and `seats`, and offers `agents` beside the built-in opponents.
    With a `session` to carry on or a record to `review`, the browser opens on that instead.
    `review_path` is where that record was read from.
    """
    require_extra("web", "Playing in a browser", "starlette", "uvicorn")
    from golf_env.play.web.app import build_app
    from golf_env.play.web.lobby import Lobby
    from golf_env.play.web.menu import Menu
    from golf_env.play.web.server import address, listen, own_secret, run

    with listen(host, port) as listener:
        lobby = Lobby(Menu(rules, agents, seats), coach, seed)
        lobby.warm_up()
        page = ""
        if session is not None:
            page = f"#play/{lobby.add_session(session)}"
        elif review is not None:
            page = f"#review/{lobby.add_record(review, review_path)}"
        secret = own_secret()
        run(build_app(lobby, secret), listener, address(listener, secret) + page, open_browser)
