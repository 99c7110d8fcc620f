"""The parts of `auto`, and `auto` on awkward projects."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.metrics import r2_score, roc_auc_score

import seislith as sl
from seislith.datasets.synthetic import make_field
from seislith.learn.layered_kernel import Rows, _misfit
from seislith.learn.layered_process import fit_layered_process
from seislith.learn.perceptron import Perceptron, _unpack
from seislith.seismic.conditioning import HALO, fit_conditioner
from seislith.workflow.alignment import align_wells
from seislith.workflow.auto import WELLS_ALONE, _blend
from seislith.workflow.validation import validate
from seislith.workflow.volumes import predict_window


@pytest.fixture(scope="module")
def field():
    return make_field(seed=7, n_wells=5, shape=(24, 24, 96), stop_short=False)


def blind(field, **changes):
    settings = field.settings(**changes)
    settings["wells"][0]["role"] = "blind"
    return sl.Project(**settings).validate("auto")


def between_wells(field, truth, **changes):
    project, whole = sl.Project(**field.settings(**changes)), (slice(0, 24), slice(0, 24))
    area = project.study.area
    mask = field.between_wells().to_numpy()[..., area.samples]
    volumes = predict_window(project.fit("auto"), area, whole)
    true = field.truth[truth].to_numpy()[..., area.samples][mask]
    return {name: volume[mask] for name, volume in volumes.items()}, true


@pytest.fixture(scope="module")
def plain(field):
    return blind(field)


def test_the_perceptrons_activation_is_tanh():
    x = np.r_[np.linspace(-20, 20, 4001), 1e30, -np.inf, np.nan].astype(np.float32)[:, None]
    one, half = np.ones((1, 1), np.float32), np.float32([0.5])
    found = Perceptron((one, one), (half, half)).predict(x)
    np.testing.assert_allclose(found, np.tanh(x + 0.5) + 0.5, rtol=0, atol=1e-6)


def test_the_perceptrons_gradient():
    rng = np.random.default_rng(0)
    X, Y, sizes = rng.normal(size=(9, 3)), rng.normal(size=(9, 2)), [3, 4, 3, 2]
    at = rng.normal(size=16 + 15 + 8)

    def loss(parameters):
        return np.sum((_unpack(parameters, sizes).predict(X) - Y) ** 2) / 2 / len(X)

    assert np.allclose(_unpack(at, sizes).gradient(X, Y), approx_fprime(at, loss), atol=1e-5)


def test_the_kernels_gradient():
    rng = np.random.default_rng(0)
    rows = Rows(rng.normal(size=(30, 3)), np.tile(np.arange(10.0), 3), np.repeat([0, 1, 2], 10))
    data = rows, rng.normal(size=(30, 2)), np.array([[1.0, 0], [1, 0], [0, 1]]), 1 - np.eye(3)
    at, steps = rng.normal(-0.5, 0.5, 12), 0.01 * np.eye(12)
    slopes = [(_misfit(at + h, *data)[0] - _misfit(at - h, *data)[0]) / 0.02 for h in steps]
    assert np.allclose(_misfit(at, *data)[1], slopes, atol=2e-3)


def test_held_out_rows_do_not_see_their_own_well():
    rng = np.random.default_rng(0)
    wells, position = np.repeat(np.arange(6), 50), np.tile(np.linspace(0, 1, 50), 6)
    places = np.c_[rng.uniform(0, 5000, (6, 2))[wells], position]
    y = np.convolve(rng.normal(size=300), np.hanning(15), "same")[:, None]  # nothing is shared
    _, held_out = fit_layered_process(places, y, wells, ["x", "y", "position"], places)
    assert np.mean((held_out - y) ** 2) > 0.8 * y.var()


def test_smoothing_follows_a_steep_dip_and_stays_within_its_halo():
    rng = np.random.default_rng(0)
    i, j, t = np.ogrid[:30, :30, :120]
    phases = rng.uniform(0, 7, 5)
    cube = sum(np.sin((0.4 + n / 10) * (t - 0.9 * i + 0.5 * j) + phases[n]) for n in range(5))
    cube = cube.astype(np.float32)
    conditioner = fit_conditioner([cube], 4)
    unsmoothed, *_, smoothed = (s[HALO:-HALO, HALO:-HALO, 40:80] for s in conditioner(cube, 4))
    assert np.std(smoothed - unsmoothed) < 0.25 * np.std(unsmoothed)

    noisy = cube + rng.normal(size=cube.shape).astype(np.float32)
    whole, part = conditioner(noisy, 4)[-1], conditioner(noisy[5:26, 5:26], 4)[-1]
    assert np.allclose(whole[15, 15], part[HALO, HALO], atol=1e-5)


def test_wells_in_noise_are_mostly_left_where_they_are():
    field = make_field(seed=7, n_wells=10, shape=(24, 24, 96), noise=np.inf)
    wells = sl.Project(**field.settings()).study.wells
    pairs = zip(wells, align_wells(wells), strict=True)
    assert sum(a.source.time_depth.twt[0] != b.source.time_depth.twt[0] for a, b in pairs) <= 2


def test_amplitude_scale_target_units_and_order_of_wells_change_nothing(field, plain):
    settings = field.settings(seismic=field.seismic * 3.7e-6)
    settings["wells"][0]["role"] = "blind"
    for well in settings["wells"]:
        well["logs"] = well["logs"].assign(CLAY=(well["logs"]["GR"] - 25).clip(0, 100))
    settings |= {"wells": settings["wells"][::-1], "target": {"log": "CLAY", "range": [0, 100]}}
    other = sl.Project(**settings).validate("auto").blind
    for column in ("predicted", "p10", "p90"):
        assert np.allclose(other[column] / 100, plain.blind[column], atol=1e-3)


def test_a_constant_added_to_the_seismic_changes_nothing(field, plain):
    biased = blind(field, seismic=field.seismic + 3000)
    assert np.allclose(biased.blind["predicted"], plain.blind["predicted"], atol=0.03)


def test_polarity_need_not_be_known(field, plain):
    r2 = blind(field, seismic=-field.seismic).scores["pooled"]["r2"]
    assert r2 > 0.5 and r2 == pytest.approx(plain.scores["pooled"]["r2"], abs=0.08)


def test_it_works_without_sonic_and_density(field):
    wells = [well | {"logs": well["logs"][["GR"]]} for well in field.settings()["wells"]]
    volumes, truth = between_wells(field, "vsh", wells=wells)
    assert r2_score(truth, volumes["predicted"]) > 0.55


def test_facies_with_a_class_that_no_well_has(field):
    target = {"log": "FACIES", "classes": ["coal", "sand", "shale"], "codes": [9, 1, [2, 3]]}
    volumes, truth = between_wells(field, "facies", target=target)
    assert (volumes["probability_coal"] == 0).all()
    assert roc_auc_score(truth == 1, volumes["probability_sand"]) > 0.85


def test_a_users_volume_is_used(field, plain):
    validation = blind(field, volumes={"answer": field.truth["vsh"]})
    assert validation.scores["pooled"]["rmse"] < 0.7 * plain.scores["pooled"]["rmse"]


def shifts_found(errors, seed=100):
    settings = make_field(seed, shape=(32, 32, 128), time_depth_error_ms=0).settings()
    for well, error in zip(settings["wells"], errors, strict=True):
        well["shift"] = error
    study = sl.Project(**settings).study
    pairs = zip(study.wells, align_wells(study.wells), strict=True)
    return study, np.array(
        [b.source.time_depth.twt[0] - a.source.time_depth.twt[0] for a, b in pairs]
    )


@pytest.mark.parametrize("seed", [100, 101, 102])
def test_scattered_time_errors_leave_no_delay_in_common(seed):
    errors = [7, -8, -5, 7, 6, -5, -3, -5]
    study, moved = shifts_found(errors, seed)
    assert abs(np.mean(errors + moved)) < 1.5 and not study.shared_shift


def test_a_wrong_datum_is_shown_by_every_tie_and_left_to_the_user():
    study, moved = shifts_found([16] * 8)
    assert np.abs(moved).max() < 2
    assert all(abs(tie.shift + 16) <= 4 and tie.beats_chance for tie in study.ties.values())
    assert "`shift = -16`" in validate(study, WELLS_ALONE).verdict


def test_the_blend_prefers_the_better_guess_and_ignores_a_constant():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=2000)
    good, poor = (truth + rng.normal(0, noise, 2000) for noise in (0.3, 2))
    slopes = _blend(np.c_[-1000 * good, poor, np.ones(2000)], truth)
    assert -1000 * slopes[0] == pytest.approx(0.9, abs=0.05) and abs(slopes[1:]).max() < 0.05
