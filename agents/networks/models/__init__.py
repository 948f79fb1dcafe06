"""Other people's networks as agents. Importing a module from here brings torch with it."""
