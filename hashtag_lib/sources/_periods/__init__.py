"""Times and periods, as people and programs write them."""
