"""Says what changed on a day of events, and what to mend. It reads only built tables."""
