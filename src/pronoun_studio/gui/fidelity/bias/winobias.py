from pronoun_studio.gui.fidelity.bias.challenges import WinoBiasTab as WinoBiasTab  # MOVED
