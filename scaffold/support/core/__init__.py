"""What the other packages and scaffold share. Only `frames` needs more than Python."""
