import os
import random
from pathlib import Path

import pytest

RUNS = int(os.environ.get("TILEWAVE_TEST_RUNS", 12))
POLICIES = ["dmdas", "dmda", "dm", "dmdar", "eager", "prio", "ws", "lws", "random"]
PARTITIONERS = ["auto", "grid", "kd", "quad", "ecb", "brb", "curve"]


@pytest.mark.timeout(60 * RUNS)
@pytest.mark.parametrize("method", ["learned", "stain", "morphological"])
def test_any_way_of_running_gives_the_same_table(tilewave, slide, method):
    choose = random.Random(method)
    command = ["nuclei", slide, "-o", "out", "--method", method, "--write", "table"]
    tilewave(*command, "--tile", 2048)
    table = Path("out/synthetic/nuclei.csv")
    expected = table.read_bytes()
    assert expected.count(b"\n") > 100
    for _ in range(RUNS):
        table.unlink()
        ranks = choose.randint(1, 4)
        env = {"STARPU_SCHED": choose.choice(POLICIES), "STARPU_NCPU": str(choose.randint(1, 3))}
        options = ["--tile", round(2 ** choose.uniform(5.5, 10.5))]
        options += ["--partitioner", choose.choice(PARTITIONERS)]
        tilewave(*command, *options, ranks=ranks, env=env)
        assert table.read_bytes() == expected, (ranks, env, options)
