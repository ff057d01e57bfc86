import pytest

import tickwork as tw
from tests.fuzz.campaign import campaign
from tests.fuzz.samples import exercise, open_sample, worlds
from tests.fuzz.trees import Mutator, scramble, show
from tickwork.core.errors import BadInput, DamagedSave, Source
from tickwork.core.notation.reader import read, read_source
from tickwork.world.model.sources import built_in_worlds
from tickwork.world.substrates import known_heads


def check_reopening(world, folder):
    world.save(folder / "a.tick")
    try:
        reopened = tw.load(folder / "a.tick", threads=1)
    except DamagedSave as error:
        raise AssertionError(f"a sound save was refused: {error}") from None
    assert reopened.run(3).digest() == world.run(3).digest()


def test_the_samples_use_every_form_that_needs_no_array_from_python():
    used = {show(form[0]) for forms in worlds().values() for form in forms}
    assert known_heads(()) - used == {"paths", "component"}


def test_every_sample_runs():
    assert all(open_sample(name).run(12).tick == 12 for name in worlds())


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
        check_reopening(world, tmp_path)

    campaign(lambda rng: mutator.mutate(rng.choice(samples), rng), consume, 60)


@pytest.mark.usefixtures("compiled")
def test_a_mutated_patch_is_refused_with_nothing_lost_or_runs_and_reopens(tmp_path):
    names = {id(forms): name for name, forms in worlds().items()}
    samples = list(worlds().values())
    mutator = Mutator(samples)

    def consume(mutant):
        world = open_sample(names[id(mutant.before)]).run(8)
        before = world.digest()
        try:
            world.reload(Source("patch", mutant.text))
        except BadInput:
            assert world.digest() == before
            raise
        exercise(world, 6)
        check_reopening(world, tmp_path)

    campaign(lambda rng: mutator.mutate(rng.choice(samples), rng), consume, 40)
