"""The one game loop, in which rules meet agents: its clocks, forfeits and records."""
