"""The Tk widgets. They show the session and send it commands, and hold no logic of their own."""
