"""Dice notation, commands, sheets, fights and the rule systems. Pure: no I/O, clock, randomness or wording."""
