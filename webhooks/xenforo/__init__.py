"""XenForo 2.3: its webhooks and its REST API."""
