"""A view of Golf, as text and as a picture."""
