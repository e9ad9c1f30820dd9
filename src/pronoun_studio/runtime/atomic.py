"""See outputs.py."""  # MOVED

from pronoun_studio.runtime.outputs import adding_together as adding_together  # MOVED
from pronoun_studio.runtime.outputs import check_place as check_place  # MOVED
from pronoun_studio.runtime.outputs import is_writable as is_writable  # MOVED
from pronoun_studio.runtime.outputs import make_folder as make_folder  # MOVED
from pronoun_studio.runtime.outputs import replacing as replacing  # MOVED
from pronoun_studio.runtime.outputs import write_text as write_text  # MOVED
from pronoun_studio.runtime.temporary import draft_beside as draft_beside  # MOVED
