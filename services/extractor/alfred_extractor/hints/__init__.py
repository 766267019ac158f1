"""Evidence from the books: who the parties are that a document may name."""
