"""How posts get into the inbox: by webhook, after a look-up, by catch-up, or from a page."""
