"""The records that every layer shares: posts, matches, labels, schemes, documents and ids."""
