from pronoun_studio.gui.pronouns.preview import left_behind_look as left_behind_look  # MOVED
