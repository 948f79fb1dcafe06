"""The full-screen front end, in Textual. Only this package imports Textual."""
