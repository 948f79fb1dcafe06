"""The luck of the cards in a finished game: a control variate, as AIVAT has for chance."""
