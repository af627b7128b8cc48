"""What the other packages share. Importing it needs only the standard library."""
