"""Network files, and handing a network to pyAgrum."""
