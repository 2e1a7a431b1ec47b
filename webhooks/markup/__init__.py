"""Reading roll tags out of posts, and writing replies in a forum's markup."""
