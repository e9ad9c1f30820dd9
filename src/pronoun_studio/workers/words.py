from pronoun_studio.workers.model_requests import in_words as in_words  # MOVED
