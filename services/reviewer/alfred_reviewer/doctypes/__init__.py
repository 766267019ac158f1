"""The checks of each type of document. A type without a folder has those of `trade`."""
