import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from in_process import job_for

import chickensim
from chickensim import BotError, InputError, rl
from chickensim.jobs.batch import play_deals
from chickensim.learning import choices

BOTS = ["heaviest", "random_move"]
FIXTURE = Path(__file__).parents[1] / "fixtures/learning/dataset-format-1.parquet"


def test_the_rows_are_the_choices_of_the_tournaments_rounds(tmp_path, monkeypatch):
    monkeypatch.setattr(choices, "_BYTES_A_CHUNK", 50_000)
    written = chickensim.dataset(BOTS, out=tmp_path / "a.parquet", rules="trains", players=3, rounds=50, seed=1, jobs=1)
    file = pq.ParquetFile(tmp_path / "a.parquet")
    rows, parts = iter(file.read().to_pylist()), json.loads(file.schema_arrow.metadata[b"chickensim"])["parts"]
    assert (written.rounds, written.deals, written.rows) == (60, 3, file.metadata.num_rows)
    assert file.num_row_groups > 10

    played = play_deals(job_for(BOTS, "records", "games", rules="trains", players=3), 0, 3).details
    for (deal, seating, round_), record in zip(np.ndindex(3, 2, 10), played["records"], strict=True):
        if round_ == 0:
            totals = np.zeros(3)
        for view, move in record.views():
            observation, mask = rl.observe(view), np.zeros(100)
            observation[slice(*parts["totals"])] = np.roll(totals, -view.seat)
            mask[[rl.action_of(view, legal) for legal in view.moves]] = 1
            assert next(rows) == {
                "observation": observation.tolist(),
                "action_mask": mask.tolist(),
                "action": rl.action_of(view, move),
                "bot": BOTS[played["games"]["entrants"][deal, seating, view.seat]],
                "seat": view.seat,
                "deal": deal + 1,
                "seating": seating + 1,
                "round": round_ + 1,
                "margin": (sum(record.points) - 3 * record.points[view.seat]) / 2,
            }
        totals = totals + record.points
    assert next(rows, None) is None


def test_the_file_is_the_same_at_any_jobs_and_as_in_its_first_version(cli, tmp_path):
    for jobs in (1, 2):
        options = ["--against", "random_move", "--rules", "double-six", "--players", 2, "--rounds", 70, "--seed", 7]
        done = cli("dataset", "heaviest", *options, "--out", f"{jobs}.parquet", "--jobs", jobs, "--json")
    assert (tmp_path / "1.parquet").read_bytes() == (tmp_path / "2.parquet").read_bytes()
    written, first = pq.read_table(tmp_path / "2.parquet"), pq.read_table(FIXTURE)
    assert written.equals(first)
    about, first_about = (json.loads(table.schema.metadata[b"chickensim"]) for table in (written, first))
    # The first version left these two options out while they had their defaults.
    first_about["rules"] |= {"game_length": "all", "blocked": "all-stuck"}
    assert about == first_about
    assert json.loads(done.stdout)["rows"] == pq.read_metadata(FIXTURE).num_rows


@pytest.mark.parametrize(
    ("name", "message"),
    [("taken.parquet", "already exists"), ("a.csv", "must name a .parquet"), ("taken.parquet/a.parquet", "cannot be")],
)
def test_an_unusable_out_is_refused_and_loses_nothing(tmp_path, name, message):
    (tmp_path / "taken.parquet").write_text("mine")
    with pytest.raises(InputError, match=message):
        chickensim.dataset("heaviest", out=tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_ctrl_c_keeps_the_finished_deals(tmp_path, monkeypatch):
    def two_batches(pool, job, deals):
        yield from (play_deals(job, deal, deal + 1) for deal in range(2))
        raise KeyboardInterrupt

    monkeypatch.setattr("chickensim.learning.dataset.deals_in_order", two_batches)
    with pytest.raises(KeyboardInterrupt):
        chickensim.dataset("heaviest", out=tmp_path / "a.parquet", seed=1, jobs=1)
    rows = pq.read_table(tmp_path / "a.parquet").to_pandas()
    assert len(rows.groupby(["deal", "round"])) == 20


def test_a_broken_bot_leaves_no_file(tmp_path):
    with pytest.raises(BotError, match="returned no move"):
        chickensim.dataset(lambda view: None, out=tmp_path / "a.parquet", jobs=1, plain=True)
    assert list(tmp_path.iterdir()) == []


def test_no_run_overwrites_another_or_a_file_that_came_meanwhile(tmp_path, monkeypatch):
    def one_batch(pool, job, deals):
        with pytest.raises(InputError, match="another process is writing"):
            chickensim.dataset("blocker", out=tmp_path / "a.parquet")
        (tmp_path / "a.parquet").write_text("mine")
        yield play_deals(job, 0, 1)

    monkeypatch.setattr("chickensim.learning.dataset.deals_in_order", one_batch)
    written = chickensim.dataset("heaviest", out=tmp_path / "a.parquet", rounds=10, jobs=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a-2.parquet", "a.parquet"]
    assert (tmp_path / "a.parquet").read_text() == "mine"
    assert pq.read_metadata(written.out).num_rows == written.rows
