"""A game in words, for the terminal and the web page."""
