from pronoun_studio.gui.pronouns.set_dialog import SetMaker as SetMaker  # MOVED
