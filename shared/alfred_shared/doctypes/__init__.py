"""The kinds of document that Alfred knows."""
