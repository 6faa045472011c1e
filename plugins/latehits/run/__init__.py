"""The run, and what is made of its steps: preview, undo, erase and status. Start at run.py."""
