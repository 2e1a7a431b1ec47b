"""A forum's log: its entries, its keys, and the guard against a restored older database."""
