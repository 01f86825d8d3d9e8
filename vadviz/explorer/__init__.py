"""The explorer: its state in plain Python, and the widgets that show it."""
