"""What the other packages share. It needs only the standard library."""
