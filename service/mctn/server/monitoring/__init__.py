"""What the server says about itself: logs and metrics. Neither ever holds users' text."""
