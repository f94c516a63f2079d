"""HTTP: the socket, who may ask, and the routes. Nothing else needs the `web` extra."""
