"""The layout reader: printed pages to fields, by label, position and arithmetic.

`document.Layout` finds a document's labels, dates and numbers. `forms` and the extractor's
`doctypes` turn them into guesses, and `scoring` turns the best guess into a confident, uncertain or
missing field. `reader` is the entry point. The printed words that it knows are data, in `words/`.
"""
