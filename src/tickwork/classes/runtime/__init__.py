"""The kernels behind the methods of agents, places and models. All models share their code."""
