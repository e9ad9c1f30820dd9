"""The bundle's entry point."""

import os

import platformdirs

from pronoun_studio.__main__ import main
from pronoun_studio.runtime.crashes import APP_NAME

# PyInstaller gives matplotlib a new folder at each start, so it would list all fonts each time.
os.environ["MPLCONFIGDIR"] = str(platformdirs.user_cache_path(APP_NAME, appauthor=False) / "plots")
main()
