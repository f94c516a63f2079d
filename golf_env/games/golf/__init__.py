"""Golf, with every house rule as an option."""
