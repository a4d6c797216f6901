"""Users, how they prove who they are, and the history of what they did."""
