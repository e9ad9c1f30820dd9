from pronoun_studio.cli.pronoun_options import AnyProject as AnyProject  # MOVED
from pronoun_studio.cli.pronoun_options import Context as Context  # MOVED
from pronoun_studio.cli.pronoun_options import Day as Day  # MOVED
from pronoun_studio.cli.pronoun_options import maybe_open as maybe_open  # MOVED
