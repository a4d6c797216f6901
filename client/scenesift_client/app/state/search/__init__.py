"""What is looked for, the list that it finds, and verdicts on that list."""
