import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickwork.core.limits import AMOUNT, RATE
from tickwork.domains import Detection

THEFT, NOISE = 0, 1
REPORTS, ESCALATIONS = 0, 1
CLERK, OFFICE = 0, 1
SUSPECT = 42


@pytest.fixture
def lab():
    lab = Detection(topics=2)
    lab.add_desks(2, delay=[2, 1])
    lab.add_observers(1, weights=[10, 1], decay=1)
    lab.add_observers(1, weights=[5, 0])
    lab.subscribe(CLERK, REPORTS)
    lab.subscribe(OFFICE, ESCALATIONS)
    lab.add_threshold(CLERK, 15, ESCALATIONS, THEFT, severity=3)
    return lab


def test_a_filing_counts_once_delivered_by_the_readers_policy_and_then_decays(lab):
    lab.file(REPORTS, [THEFT, NOISE], SUSPECT)
    levels = []
    for now in 1, 2, 5, 99:
        lab.advance(now)
        levels.append(lab.suspicion(CLERK, SUSPECT))
    assert levels == [0, 11, 8, 0]
    assert lab.suspicion(OFFICE) == 0


def test_an_aggregate_observer_reads_what_another_files_at_its_threshold(lab):
    top = lab.add_threshold(OFFICE, 30)
    lab.file(REPORTS, THEFT, SUSPECT, severity=[2, 1])
    assert lab.advance(50).alarms.tolist() == [(2, CLERK, SUSPECT, 0)]
    assert lab.suspicion(OFFICE, SUSPECT) == 15
    lab.file(REPORTS, THEFT, SUSPECT, severity=2)
    assert lab.advance(60).alarms.tolist() == [(52, CLERK, SUSPECT, 0), (53, OFFICE, SUSPECT, top)]


def test_an_observer_that_files_to_itself_goes_round_once_a_tick():
    ring = Detection()
    ring.add_desks(1, delay=0)
    ring.add_observers(1, [1], decay=1)
    ring.subscribe(0, 0)
    ring.add_threshold(0, 1, desk=0)
    ring.file(0)
    assert ring.advance(3).alarms["tick"].tolist() == [0, 1, 2, 3]


def test_suspicion_saturates():
    office = Detection()
    office.add_desks(1)
    office.add_observers(1, [AMOUNT // RATE], decay=AMOUNT // RATE)
    office.subscribe(0, 0)
    office.file(0, severity=[RATE] * 20)
    office.advance(1)
    assert office.suspicion(0) == AMOUNT
    office.advance(2**30)
    assert office.suspicion(0) == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda lab: lab.file(2), "unknown desk 2"),
        (lambda lab: lab.file(REPORTS, 2), "unknown topic 2"),
        (lambda lab: lab.file(REPORTS, severity=-1), "a severity"),
        (lambda lab: lab.add_observers(1, [1]), "needs 2 weights"),
        (lambda lab: lab.add_threshold(CLERK, 5, REPORTS, topic=7), "unknown topic 7"),
        (lambda lab: lab.subscribe(2, REPORTS), "unknown observer 2"),
    ],
)
def test_bad_input_changes_nothing(lab, refused, call, cause):
    refused(lab, call, cause)


BITS = st.integers(0, 1)
VERBS = st.sampled_from(["file", "file", "tick", "subscribe", "subscribe", "unsubscribe"])


@given(st.lists(st.tuples(VERBS, BITS, BITS, BITS, st.integers(0, 4)), min_size=25))
def test_suspicion_changes_only_by_delivered_filings_and_decay(reopened, steps):
    weights, decays, thresholds = [[3, -2], [1, 4]], [1, 0], [(0, 8), (1, 5), (0, 2)]
    office = Detection(2)
    office.add_desks(2, delay=[1, 3])
    for policy, decay in zip(weights, decays, strict=True):
        office.add_observers(1, policy, decay)
    for threshold in thresholds:
        office.add_threshold(*threshold)
    levels, reading, due, now = {(o, s): 0 for o in (0, 1) for s in (0, 1)}, set(), {}, 0
    for verb, desk, who, topic, severity in steps:
        if verb == "file":
            office.file(desk, topic, who, severity)
            due.setdefault(now + 1 + 2 * desk, []).append((desk, topic, who, severity))
        elif verb == "tick":
            now, alarms = now + 1, []
            levels = {case: max(level - decays[case[0]], 0) for case, level in levels.items()}
            for at, about, subject, weight in due.pop(now, []):
                for observer in sorted(each for each, read in reading if read == at):
                    before = levels[observer, subject]
                    after = max(before + weight * weights[observer][about], 0)
                    levels[observer, subject] = after
                    alarms += [
                        (now, observer, subject, index)
                        for index, (owner, level) in enumerate(thresholds)
                        if owner == observer and before < level <= after
                    ]
            office = reopened(office)
            assert sorted(office.advance(now).alarms.tolist()) == sorted(alarms)
        else:
            getattr(office, verb)(who, desk)
            (reading.add if verb == "subscribe" else reading.discard)((who, desk))
        assert {case: office.suspicion(*case) for case in levels} == levels
