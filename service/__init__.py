"""Storage, adjudication, delivery, audit, wording, web pages and configuration."""
