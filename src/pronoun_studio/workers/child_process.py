from pronoun_studio.runtime.child_process import Child, DiedError, reply_of, run_apart  # MOVED

__all__ = ["Child", "DiedError", "reply_of", "run_apart"]
