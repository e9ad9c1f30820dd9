"""Old names."""

FINDERS = ("reflexives", "known", "it")  # MOVED: tasks.all_finders()
