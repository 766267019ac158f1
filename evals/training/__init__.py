"""The labelled pages on which the layout reader's weights are fitted."""
