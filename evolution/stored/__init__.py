"""Bots and files as a run or an arena keeps them, so that they can play again."""
