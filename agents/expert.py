class Expert:
    pass
