"""What each revealed card could have been."""
