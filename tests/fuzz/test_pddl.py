from benchmarks import problems
from tests.fuzz.campaign import campaign
from tests.fuzz.trees import Mutator, parse, show
from tickwork.core.errors import Source
from tickwork.planning.pddl import solve, solve_files


def test_mutated_problems_are_refused_or_searched(tmp_path):
    files = [problems.write(tmp_path, name, 1) for name in problems.GENERATORS]
    solve_files(*files[0])
    samples = [[parse(file.read_text())[0] for file in pair] for pair in files]
    mutator = Mutator(samples)

    def consume(mutant):
        domain, problem = (" ".join(map(show, mutant.after[at : at + 1])) for at in (0, 1))
        solve(Source("domain", domain), Source("problem", problem), fuel=200)

    campaign(lambda rng: mutator.mutate(rng.choice(samples), rng), consume, 100)
