read_docbins = None  # MOVED
