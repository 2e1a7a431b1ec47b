"""The database: its tables, transactions, leases and migrations."""
