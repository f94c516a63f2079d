"""All that the front ends know about Golf in particular."""
