"""Every limit on input, in one place. Each lies above real use, and is refused quickly."""

FILE_BYTES = 64 * 2**20
FILE_TOKENS = 5_000_000
"""Words, brackets and comments in one file. A word takes some 150 bytes once it is read."""
NESTING = 200
"""Lists inside lists, in a world or PDDL file."""
NUMBER_DIGITS = 40
ARITY = 6
"""Arguments of a predicate, and parameters of an action."""
PREDICATES = 1024
"""As many as the top bits of a fact can tell apart."""
PLACES = 2**24
POPULATION = 20_000_000
"""Agents alive at once."""
PATHS = 2**26
"""Directed edges of a map, those of its grid included."""
LENGTH = 1_000_000
"""Of a path, or of a step into a cell."""
COUNT = 10**9
"""Of one thing, at one place or in one agent's hands."""
BINDINGS = 50_000_000
"""Solutions of one condition."""
CLAUSES = 200
"""In one list of conditions."""
CONDITION_DEPTH = 20
"""Lists inside lists, in one condition or effect."""
FORMULA_SIZE = 5000
"""Lists in one condition or effect, once its formulas are written out."""
CURVE_POINTS = 32
VARIABLES = 64
"""In one condition of an action or a path."""
VECTOR = 256
"""Values in one field of a Python class."""
SEED = 2**62
TICKS = 2**30
THREADS = 256
LATTICE_SIDE = 2**16
BODY_RADIUS = 32
NODES = 2**26
"""Node ids of a flow graph lie below this. Memory grows with the largest id in use."""
EVENT_NESTING = 32
"""Containers inside containers, in one scheduled event."""
AMOUNT = 10**18
"""Money, tokens or suspicion in one place. The sum of two such amounts still fits an int64."""
RATE = 10**6
"""Tokens or cycles a tick, and the severity of a filing."""
CHANNELS = 64
CONTACTS = 2**27
"""Edges of one generated social network."""
FLOOR_CELLS = 2**26
"""The area of a work grid."""
COMMAND_CHARACTERS = 2**16
"""One outside command or query."""
COMMAND_LOG_BYTES = 2**28
REQUEST_BYTES = 2**20
"""One request to `serve` or the HTTP API."""
REQUEST_TICKS = 1_000_000
SWEEP_RUNS = 1_000_000
PDDL_ACTIONS = 1_000_000
"""Ground actions of a PDDL problem, and partial bindings on the way to them."""
PDDL_FACTS = 2**15 - 8
"""Ground facts that matter to the goal, and that some action changes."""
PDDL_CELLS = 100_000_000
"""State variables times ground actions."""
PDDL_COST = 10**9
"""The cost of one action, counted in the finest fraction that the problem uses."""
PDDL_SEARCH_BYTES = 3 * 2**30
RULE_SIZE = 1000
"""Names, variables and nested terms in one rule."""
PROOF_FUEL = 2**20
"""What one question may burn, however much fuel there is. It bounds the prover's memory."""
LISP_CELLS = 2**18
"""Pairs, closures, variables and waiting calls that one Lisp program holds at once."""
LISP_NESTING = 100
THOUGHT_FUEL = 250_000
"""What one thought may burn, even under an unlimited budget."""
GATE_FUEL = 10_000
"""What a mind may spend on proving a gate open, each time that a route meets it."""
POLICY_FUEL = 10_000
SENSES = 63
NEEDS = 100
"""Of one kind."""
TRIGGERS = 32
"""That one mind has in hand or waiting. Beyond it, the last in line is overlooked."""
UNFINISHED = 8
"""Resumable steps whose work one mind keeps. Beyond it, the oldest work is lost."""
MEMORIES = 256
"""Occurrences of events, and lies told, that one mind lists. Its beliefs are not limited."""
RULES = 30_000
PACE = 10_000
"""Ticks for a path of length 1."""
DRAWN_CELLS = 1000
"""Of one attribute that minds perceive, at one place or of one agent, if its `:start` is drawn."""
HYPOTHESES = 1000
"""What minds that learn could come to believe: symbols times needs and useful facts."""
