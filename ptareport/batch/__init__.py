"""Many analyses at once: rerunning on new draw sets, comparing the results and verifying them."""
