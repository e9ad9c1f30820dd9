"""Old names."""  # MOVED
