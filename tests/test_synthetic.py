import tomllib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import hilbert
from scipy.spatial.distance import pdist

import seislith as sl
from seislith.datasets.acquisition import rotated_ricker
from seislith.datasets.drilling import draw_spaced
from seislith.datasets.earth import Earth, Imager, Recipe
from seislith.datasets.geology import Geology
from seislith.datasets.synthetic import make_field
from seislith.io.horizons import read_horizon
from seislith.io.well_tables import read_deviation, read_time_depth
from seislith.seismic.geometry import locate
from seislith.wells.path import well_path
from seislith.wells.shale import shale_volume
from seislith.wells.upscale import upscale, upscale_codes

SMALL = {"shape": (20, 24, 64), "n_wells": 3, "time_depth_error_ms": 0}


@pytest.fixture(scope="module")
def field():
    return make_field(**SMALL, inverted=True)


def cells(well):
    return tuple(well.track[["i", "j", "k"]].to_numpy().T)


def correlation(a, b):
    return np.corrcoef(np.ravel(a), np.ravel(b))[0, 1]


def test_the_field_that_stored_results_were_made_on_has_not_changed(field):
    found = field.seismic[7, 9, 30], field.truth["vsh"].mean(), field.wells[1].logs["GR"].iloc[500]
    assert [float(value) for value in found] == pytest.approx(
        [1046.251, 0.5671, 113.1751], rel=1e-3
    )


def test_logs_agree_with_the_truth_along_each_well(field):
    for well in field.wells:
        logs, k = well.logs, well.track["k"]
        time = np.interp(logs.index, *well.time_depth.to_numpy().T)
        for name, log, tolerance in [
            ("vsh", shale_volume(logs.index, logs["GR"], 25, 125), 0.025),
            ("vsh", shale_volume(logs.index, logs["SP"], drift=True), 0.15),
            ("porosity", logs["PHIE"], 0.007),
            ("sw", logs["SW"], 0.015),
            ("vp", 304800 / logs["DT"], 20),
            ("vs", 304800 / logs["DTS"], 20),
            ("density", logs["RHOB"], 0.01),
        ]:
            error = (
                upscale(time, log, field.seismic.time)[k] - field.truth[name].values[cells(well)]
            )
            assert np.nanmean(np.abs(error)) < tolerance, name
        facies = upscale_codes(time, logs["FACIES"], field.seismic.time)[k]
        assert np.mean(facies == field.truth["facies"].values[cells(well)]) > 0.85


def test_deviation_surveys_lead_through_the_true_cells(field):
    well = field.wells[1]
    path = well_path(well.x, well.y, well.kb, read_deviation(well.deviation))
    (i, j), _ = locate(field.seismic, *path.at(well.track["md"])[:2])
    assert len(set(zip(i, j, strict=True))) > 3
    assert np.mean((i == well.track["i"]) & (j == well.track["j"])) > 0.9


def test_every_fourth_well_stops_inside_the_zone(field):
    assert [field.zone.values[cells(well)][-1] for well in field.wells] == [False, False, True]


def test_knobs_turn_the_seismic_and_leave_the_geology(field):
    clean, flipped, noise = (
        make_field(**SMALL, **knob) for knob in [{"noise": 0}, {"polarity": -1}, {"noise": np.inf}]
    )
    assert all(other.truth.equals(field.truth) for other in (clean, flipped, noise))
    assert flipped.seismic.equals(-field.seismic)
    ratio = (field.seismic - clean.seismic).std() / clean.seismic.std()
    assert float(ratio) == pytest.approx(field.recipe.noise, rel=0.15)
    assert abs(correlation(noise.seismic, clean.seismic)) < 0.05
    assert abs(correlation(make_field(1, **SMALL).seismic, field.seismic)) < 0.2


def test_a_deltas_sand_is_cleanest_at_the_top():
    geology = Geology(np.random.default_rng(0), (3000, 3000), (1200, 1700), 300, delta=True)
    points = np.random.default_rng(1).uniform(0, 3000, (200, 2))
    steps = np.diff(geology.core(points, np.arange(1200, 1700.0)).vsh)
    assert (steps < -0.55).sum() > 5 * (steps > 0.55).sum() + 100


def test_hard_sand_faults_and_time_depth_errors(field):
    other = make_field(**SMALL | {"time_depth_error_ms": 8}, hard_sand=True, faults=2)
    assert correlation(field.truth["vsh"], field.truth["impedance"]) > 0.5
    assert correlation(other.truth["vsh"], other.truth["impedance"]) < -0.5

    def steepest(f):
        return max(np.abs(np.diff(f.horizons["top"], axis=axis)).max() for axis in (0, 1))

    def time_errors(f):
        told = [np.interp(w.track["md"], *w.time_depth.to_numpy().T) for w in f.wells]
        true = [f.seismic.time.values[w.track["k"]] for w in f.wells]
        return np.abs(np.concatenate(told) - np.concatenate(true)).mean()

    assert steepest(field) < 5 < steepest(other)
    assert time_errors(field) < 0.1 and time_errors(other) > 2


def test_inverted_volumes_resemble_the_truth_but_do_not_give_it_away(field):
    truth = field.truth
    true = truth["impedance"], truth["vs"] * truth["density"], truth["vp"] / truth["vs"]
    for volume, expected in zip(field.volumes.values(), true, strict=True):
        assert 0.6 < correlation(volume, expected) < 0.93


def test_pieces_have_no_seams():
    imager = Imager(Earth(Recipe(shape=(12, 8, 40), inverted=True)))
    pieces = np.concatenate([imager(range(0, 5)), imager(range(5, 6)), imager(range(6, 12))], 1)
    np.testing.assert_allclose(pieces, imager(range(12)), rtol=1e-4, atol=0.05)


def test_a_large_field_is_made_on_demand():
    seismic = make_field(n_wells=0, shape=(8000, 10, 128), bin_m=1).seismic
    assert seismic.chunks and np.isfinite(seismic[-1].values).all()


@settings(max_examples=8)
@given(st.integers(0, 99), st.integers(4, 20), st.integers(4, 20), st.integers(26, 90))
def test_any_size_holds_its_zone_and_its_wells(seed, inlines, crosslines, samples):
    field = make_field(seed, 3, shape=(inlines, crosslines, samples), faults=3)
    zone = field.zone.values
    assert zone.any(axis=-1).all() and not zone[..., [0, -1]].any()
    assert np.isfinite(field.truth.to_dataarray()).all() and np.isfinite(field.seismic).all()
    for well in field.wells:
        assert np.min(cells(well)) >= 0 and not field.between_wells(0).values[cells(well)].any()


@pytest.mark.filterwarnings("ignore::seislith.messages.Note")
def test_written_files_read_back_as_the_field(field, tmp_path):
    project = tomllib.loads(field.write(tmp_path).read_text())
    seismic = sl.read_segy(tmp_path / project["seismic"])
    np.testing.assert_array_equal(seismic, field.seismic)
    np.testing.assert_allclose(seismic.x, field.seismic.x, atol=0.02, rtol=0)
    assert list(project["volumes"]) == list(field.volumes)
    base = read_horizon(tmp_path / project["zone"]["base"], seismic)
    np.testing.assert_allclose(base, field.horizons["base"])
    for entry, well in zip(project["wells"], field.wells, strict=True):
        logs = sl.read_las(tmp_path / entry["logs"])
        pd.testing.assert_frame_equal(logs, well.logs, check_names=False)
        table = read_time_depth(tmp_path / entry["time_depth"])
        np.testing.assert_allclose(table.twt, well.time_depth["TWT (ms)"])
        assert ("deviation" in entry) == (well.deviation is not None)


def test_the_wavelet_is_rotated_by_its_hilbert_transform():
    time = np.arange(-2000, 2000.0)
    rotated = hilbert(rotated_ricker(time, 30)) * np.exp(1j * np.radians(40))
    np.testing.assert_allclose(rotated_ricker(time, 30, 40), rotated.real, atol=1e-5)


@given(st.integers(0, 1000))
def test_wells_keep_their_spacing(seed):
    points = np.argwhere(np.ones((30, 30)))
    assert pdist(points[draw_spaced(points, 10, 6, seed)]).min() >= 6


@pytest.mark.parametrize(
    "recipe, cause",
    [
        ({"shape": (64, 128)}, "three sizes"),
        ({"zone_ms": 600}, "zone_ms"),
        ({"frequency": 100}, "frequency"),
        ({"polarity": 0}, "polarity"),
        ({"noise": -1}, "negative"),
        ({"well_spacing_m": 3000}, "found room"),
    ],
)
def test_an_impossible_recipe_is_refused(recipe, cause):
    with pytest.raises(sl.InputError, match=cause):
        make_field(**recipe)
