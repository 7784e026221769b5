"""Which files make which sets. This covers chains.py too."""

import pytest

from ptareport import InputError
from ptareport.batch.sets import from_manifest, from_paths


def stan(chain, seed=1, data="data.json"):
    lines = ["stan_version_major = 2", "model = m", f"id = {chain}", f"  file = {data}", f"  seed = {seed}", "file = o"]
    return "".join(f"# {line}\n" for line in lines) + "lp__,slope\n"


PLAIN = "slope\n1\n2\n"
CHAINS = {"fit-1.csv": stan(1), "fit-2.csv": stan(2)}
BY_HAND = {"out1.csv": stan(1, seed=5), "out2.csv": stan(1, seed=6)}
CODA = {"CODAindex.txt": "slope 1 2\n", "CODAchain1.txt": "1 1\n2 2\n", "CODAchain2.txt": "1 3\n2 4\n"}


@pytest.fixture
def sets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def found(files, *given, read_as=None):
        for name, text in files.items():
            (tmp_path / "d" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "d" / name).write_text(text)
        return [(one.name, len(one.draws)) for one in from_paths(given, read_as)]

    return found


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"sim10.csv": PLAIN, "sim9.csv": PLAIN}, [("sim9", 1), ("sim10", 1)]),
        (CHAINS, [("fit", 2)]),
        ({"m-2026-1-a1f.csv": stan(1), "m-2026-2-a1f.csv": stan(2)}, [("m-2026", 2)]),
        ({f"cut{cut}_{chain}.csv": stan(chain) for cut in (1, 2) for chain in (1, 2, 3)}, [("cut1", 3), ("cut2", 3)]),
        ({f"{cut}-chain{chain}.csv": PLAIN for cut in "ab" for chain in (1, 2)}, [("a", 2), ("b", 2)]),
        ({"cut1.csv": stan(1, data="1.json"), "cut2.csv": stan(2, data="2.json")}, [("cut1", 1), ("cut2", 1)]),
        ({"cut1.csv": stan(1), "cut2.csv": stan(1)}, [("cut1", 1), ("cut2", 1)]),
        ({"final.csv": stan(1, seed=5), "interim.csv": stan(1, seed=6)}, [("final", 1), ("interim", 1)]),
        ({f"{cut}/{name}": text for cut in "ab" for name, text in CHAINS.items()}, [("a", 1), ("b", 1)]),
        (CODA, [("CODAindex", 1)]),
    ],
)
def test_a_glob_gives_one_set_for_each_fit(sets, files, expected):
    assert sets(files, "d/*") == expected


@pytest.mark.parametrize("files", [CHAINS, CODA, {"a.csv": stan(1, 5), "b.csv": stan(2, 6)}, {"only.csv": PLAIN}])
def test_a_folder_of_chains_is_one_set(sets, files):
    assert sets(files, "d") == [("d", 1)]


@pytest.mark.parametrize(
    ("files", "given"),
    [
        (BY_HAND, "d/*"),
        ({"run1.ext": "", "run2.ext": ""}, "d/*"),
        ({"interim.csv": PLAIN, "final.csv": PLAIN}, "d"),
        ({"a.csv": stan(1, data="a"), "b.csv": stan(2, data="b")}, "d"),
    ],
)
def test_what_could_be_either_must_be_said(sets, files, given):
    with pytest.raises(InputError, match="--read-as"):
        sets(files, given)
    assert len(sets(files, given, read_as="chains")) == 1
    assert len(sets(files, given, read_as="fits")) == 2


@pytest.mark.parametrize("files", [CHAINS, BY_HAND])
def test_chains_that_a_shell_expanded_are_refused(sets, files):
    with pytest.raises(InputError, match="one quoted glob"):
        sets(files, *(f"d/{name}" for name in files))
    assert len(sets(files, *(f"d/{name}" for name in files), read_as="fits")) == 2


def test_namesakes_take_their_folders_names(sets):
    files = {"may/draws.csv": PLAIN, "june/Draws.csv.gz": PLAIN}
    assert sets(files, "d/may/draws.csv", "d/june/Draws.csv.gz") == [("may-draws", 1), ("june-Draws", 1)]


def test_a_set_cannot_count_twice(sets):
    with pytest.raises(InputError, match="more than once"):
        sets({"a.csv": PLAIN}, "d/a.csv", "d/*.csv")


def test_a_manifest_is_relative_to_itself(tmp_path):
    (tmp_path / "sets.yaml").write_text("sets:\n  2026: a.csv\n  no:\n    draws: [b, c]\n    overrides: {seed: 2}\n")
    assert [(one.name, one.draws, one.changes) for one in from_manifest(tmp_path / "sets.yaml")] == [
        ("2026", (tmp_path / "a.csv",), {}),
        ("no", (tmp_path / "b", tmp_path / "c"), {"seed": "2"}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sets:\n  a:\n    override: {seed: 2}", "line 3.*Did you mean 'overrides'"),
        ("sets:\n  a: x\n  a: y", "given twice"),
        ("sets:\n  a:", "line 2.*not paths"),
        ("sets: [a, b]", "not a manifest"),
        ("sets:\n  a: {overrides: seed=2}", "key.path: value"),
        ("- a", "not a manifest"),
    ],
)
def test_a_bad_manifest_is_explained(tmp_path, text, message):
    (tmp_path / "sets.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        from_manifest(tmp_path / "sets.yaml")
