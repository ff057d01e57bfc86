import pytest

import tickwork as tw
from tests.fuzz.campaign import campaign
from tests.fuzz.samples import exercise, worlds
from tests.fuzz.trees import Mutator, scramble
from tickwork.core.errors import DamagedSave, Source
from tickwork.core.notation.reader import read, read_source
from tickwork.world.model.sources import built_in_worlds


def test_scrambled_files_are_read_or_refused(tmp_path):
    files, path = [each.read_bytes() for each in built_in_worlds().values()], tmp_path / "a.world"

    def consume(data):
        path.write_bytes(data)
        printed = " ".join(map(str, read(read_source(path))))
        assert " ".join(map(str, read(Source("printed", printed)))) == printed

    campaign(lambda rng: scramble(rng.choice(files), rng), consume, 300)


@pytest.mark.usefixtures("compiled")
def test_mutated_worlds_are_refused_or_run_and_reopen(tmp_path):
    samples = list(worlds().values())
    mutator = Mutator(samples)

    def consume(mutant):
        world = tw.loads(mutant.text, threads=1)
        exercise(world, 12)
        world.save(tmp_path / "a.tick")
        try:
            reopened = tw.load(tmp_path / "a.tick", threads=1)
        except DamagedSave as error:
            raise AssertionError(f"a sound save was refused: {error}") from None
        assert reopened.run(3).digest() == world.run(3).digest()

    campaign(lambda rng: mutator.mutate(rng.choice(samples), rng), consume, 60)
