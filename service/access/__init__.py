"""Who may see and do what on the pages: links, the sessions that they open, and the rights behind both."""
