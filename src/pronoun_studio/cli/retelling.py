import typer  # MOVED

from pronoun_studio.cli.pronoun_options import TextFile as TextFile  # MOVED
from pronoun_studio.cli.pronoun_options import read_input as read_input  # MOVED

commands = typer.Typer()  # MOVED: they are in cli/pronouns.py
