"""The odds of a command, as exact fractions, without drawing a die.

The rules have no clock. What a question would cost is estimated from its size alone, before any of the work is done.
"""
