"""What was done in a study, for the data card and the report: the facts, and their wording.

All of it comes from the history and never from the settings, which may have changed since.
"""
