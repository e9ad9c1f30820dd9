from pronoun_studio.actions.annotating.agreement import NO_OVERLAP as NO_OVERLAP  # MOVED
