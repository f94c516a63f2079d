"""Playing against agents: sessions, the coach and reviews, and the front ends that show them."""
