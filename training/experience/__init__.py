"""The games that learners play, and what they keep of them."""
