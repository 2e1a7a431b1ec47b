"""NodeBB, with its own nodebb-plugin-webhooks."""
