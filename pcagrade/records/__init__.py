"""Hand-ins, decisions and results, as they are stored."""
