from pronoun_studio.gui.fidelity.bias.challenges import WinoPronTab as WinoPronTab  # MOVED
