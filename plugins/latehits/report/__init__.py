"""How a pipeline's status is shown: the calendar and words that `status` shares, and the page."""
