"""What one concept says about another, and which to ask about. docs/context.md has the method."""
