"""A game as one web page, which makes no request and needs no server."""
