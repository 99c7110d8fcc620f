"""The U-Net, and how wells set it up."""

from dataclasses import replace

import numpy as np
import pytest

import seislith as sl
from seislith.datasets.sketches import sketch
from seislith.datasets.synthetic import make_field
from seislith.seismic.unet import CYCLE, HALO, UNet, trained_weights
from seislith.workflow.features import columns_at, well_columns
from seislith.workflow.unet_inversion import unet_inversion

pytestmark = pytest.mark.filterwarnings("ignore::seislith.messages.Note")

NETWORK, TIME = UNet(trained_weights(), CYCLE), np.arange(96.0)
IMPEDANCE = "unet_inversion:impedance"


def study_of(seed=7, changes=None, **recipe):
    field = make_field(seed, 5, **{"shape": (24, 24, 96), "stop_short": False} | recipe)
    return field, sl.Project(**field.settings(**changes or {})).study


def match(field, study):
    patch = study.area.read()
    zone, truth = patch.live_cells(), field.truth["impedance"].to_numpy()[..., study.area.samples]
    return np.corrcoef(unet_inversion(study.wells)(patch)[IMPEDANCE][zone], truth[zone])[0, 1]


@pytest.mark.parametrize("row, column", [(20, 23), (21, 22), (22, 21), (23, 20)])
def test_a_trace_depends_on_its_halo_alone(row, column):
    white = np.random.default_rng(0).standard_normal((43, 42, 32), np.float32)
    window = np.s_[row - HALO : row + HALO + 1, column - HALO : column + HALO + 1]
    wanted = np.pad([[True]], HALO)
    part = NETWORK(white[window], TIME[:32], (row - HALO, column - HALO), wanted)[:, HALO, HALO]
    np.testing.assert_allclose(part, NETWORK(white, TIME[:32])[:, row, column], atol=1e-4)


@pytest.mark.parametrize("shape", [(1, 1, 2), (1, 9, 5), (9, 1, 40), (2, 3, 33)])
def test_any_shape_comes_back_as_it_went_in(shape):
    found = NETWORK(np.ones(shape, np.float32), TIME[: shape[2]] - 7, corner=(3, 2))
    assert found.shape == (2, *shape) and np.isfinite(found).all()


@pytest.mark.parametrize("part", [np.s_[:, :], np.s_[:, 20:21], np.s_[20:21, :]])
def test_it_beats_its_input_on_cubes_and_lines(part):
    for seed in range(30_000, 30_003):
        white, truth, _ = np.nan_to_num(sketch(seed, 0.6))[:, *part]
        before, after = (
            np.corrcoef(each.ravel(), truth.ravel())[0, 1]
            for each in (white, NETWORK(white, TIME)[0])
        )
        assert after > before + 0.05


@pytest.mark.parametrize(
    "phase, polarity, hard", [(0, 1, False), (90, 1, True), (-40, -1, False), (20, -1, True)]
)
def test_wells_give_the_phase_and_the_kind_of_body(phase, polarity, hard):
    _, study = study_of(phase=phase, polarity=polarity, hard_sand=hard, time_depth_error_ms=0)
    network = unet_inversion(study.wells).network
    error = np.angle(polarity * np.exp(1j * (network.phase - np.radians(phase))), deg=True)
    assert abs(error) < 15 and abs(network.delay) < 2 and network.hard == hard


def test_a_delay_that_all_wells_share_is_taken_out():
    field, _ = study_of(time_depth_error_ms=0)
    wells = [well | {"shift": -12} for well in field.settings()["wells"]]
    study = sl.Project(**field.settings(wells=wells)).study
    feature = unet_inversion(study.wells)
    assert feature.network.delay == pytest.approx(12, abs=2)
    found = np.concatenate([well_columns([feature], well)[IMPEDANCE] for well in study.wells])
    assert np.corrcoef(found, np.concatenate([w.observed for w in study.wells]))[0, 1] > 0.75


@pytest.mark.parametrize("dt_ms, frequency", [(1, 30), (2, 45), (4, 20), (4, 50)])
def test_the_sampling_need_not_be_the_networks(dt_ms, frequency):
    shape = 20, 20, 320 // dt_ms
    assert match(*study_of(shape=shape, dt_ms=dt_ms, frequency=frequency)) > 0.7


def test_a_wells_rows_owe_their_phase_to_the_others():
    _, study = study_of()
    first, *rest = study.wells
    scrambled = replace(first, impedance=np.roll(first.impedance, 5))
    one, other = (unet_inversion([well, *rest]) for well in (first, scrambled))
    assert abs(one.network.phase - other.network.phase) > 0.02
    phases = (feature.without(first.name).network.phase for feature in (one, other))
    assert np.ptp(list(phases)) < 0.01


def test_part_of_a_survey_gives_what_the_whole_does():
    field, whole = study_of(shape=(48, 12, 96))
    zone = {"top": 1280, "base": 1480}
    feature, found = unet_inversion(whole.wells), []
    for lines in ({}, {"inlines": [104, 148]}):
        patch = sl.Project(**field.settings(zone=zone | lines)).study.area.read()
        cells = patch.live_cells()
        cells[:-20] = False
        found.append(columns_at([feature], patch, cells)[IMPEDANCE])
    np.testing.assert_allclose(*found, atol=1e-4)


def test_seismic_that_is_blank_above_some_time_keeps_its_period():
    field, whole = study_of()
    _, cut = study_of(changes={"seismic": field.seismic.where(field.seismic.time > 1230)})
    periods = [unet_inversion(study.wells).network.period for study in (whole, cut)]
    assert periods[1] == pytest.approx(periods[0], rel=0.1)


def test_a_bright_spot_does_not_run_away():
    _, study = study_of()
    patch, feature = study.area.read(), unet_inversion(study.wells)
    usual = feature(patch)[IMPEDANCE]
    bright = feature(replace(patch, amplitude=50 * patch.amplitude))[IMPEDANCE]
    assert np.abs(bright).max() < 2 * np.abs(usual).max()
