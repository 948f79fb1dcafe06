"""`python -m wildsuit`."""

from .commands import main

raise SystemExit(main())
