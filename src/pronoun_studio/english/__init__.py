"""English grammar and word lists."""
