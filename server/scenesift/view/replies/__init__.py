"""The bodies of the API's replies. The commands' --json prints the same."""
