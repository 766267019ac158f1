"""The layout reader: printed pages to fields, by label, position and arithmetic.

`document.Layout` finds a document's labels, dates and numbers. `forms` and the extractor's
`doctypes` propose guesses and describe them by features. `scoring` gives each a probability from
the weights in `weights.json`. `reader` is the entry point. The printed words are data, in `words/`.
"""
