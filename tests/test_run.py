"""The whole job, from files to volumes."""

import json

import numpy as np
import pandas as pd
import pytest
import segyio
from sklearn.linear_model import LogisticRegression, Ridge

import seislith as sl
from seislith.datasets.synthetic import demo_field, make_field
from seislith.workflow.volumes import write_volumes

FACIES = {"log": "FACIES", "classes": ["sand", "shale"], "codes": [1, [2, 3]]}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder, field = tmp_path_factory.mktemp("demo"), demo_field()
    return field, sl.load_project(field.write(folder)).run(folder / "results")


@pytest.fixture(scope="module")
def small():
    return make_field(seed=4, n_wells=4, shape=(20, 18, 64))


def assert_same_headers(source, written):
    with (
        segyio.open(source, ignore_geometry=True) as original,
        segyio.open(written, ignore_geometry=True) as copy,
    ):
        assert int(copy.format) == 5 and np.array_equal(copy.samples, original.samples)
        assert copy.tracecount == original.tracecount
        for trace in (0, copy.tracecount // 2, copy.tracecount - 1):
            assert dict(copy.header[trace]) == dict(original.header[trace])


def test_the_demo_beats_both_baselines(demo):
    _, result = demo
    scores = json.loads((result.folder / "scores.json").read_text("utf-8"))
    assert len(scores["by_well"]) == 8
    assert all(
        scores["pooled"]["r2"] > b["pooled"]["r2"] + 0.2 for b in scores["baselines"].values()
    )
    assert scores["verdict"].startswith("The seismic adds")
    assert {"seismic.sgy", "W-1.las"} <= {entry["file"] for entry in scores["checksums"]}


def test_blind_wells_has_the_documented_columns(demo):
    table = pd.read_csv(demo[1].folder / "blind_wells.csv")
    expected = "well time observed predicted p10 p90 observed_class predicted_class"
    assert list(table) == [*expected.split(), "probability_sandstone", "probability_mudstone"]
    assert (table["p10"] <= table["predicted"]).all() and (table["predicted"] <= table["p90"]).all()
    assert np.allclose(table.filter(like="probability").sum(axis=1), 1)


def test_volumes_fill_the_zone_and_find_the_truth(demo):
    field, result = demo
    between = field.between_wells().to_numpy()
    for name, volume in result.volumes.items():
        assert (volume.notnull().to_numpy() == field.zone.to_numpy()).all(), name
        assert_same_headers(result.folder.parent / "seismic.sgy", result.folder / f"{name}.sgy")
    truth = field.truth["vsh"].to_numpy()[between]
    predicted, p10, p90 = (
        result.volumes[n].to_numpy()[between] for n in ("prediction", "p10", "p90")
    )
    assert 1 - np.mean((predicted - truth) ** 2) / truth.var() > 0.4
    assert 0.7 < np.mean((p10 <= truth) & (truth <= p90)) < 0.9


def test_net_thickness_is_the_sum_of_probability(demo):
    _, result = demo
    net = pd.read_csv(result.folder / "net_sandstone.csv").set_index(["inline", "crossline"])
    expected = 4 * result.volumes["probability_sandstone"].sum("time").to_series()
    assert np.allclose(net["thickness_ms"], expected.loc[net.index], atol=0.01)
    assert 0.9 < (net["thickness_m"] / net["thickness_ms"]).median() < 1.8


@pytest.mark.parametrize("layers", [None, 15])
def test_any_tiling_gives_the_same_volumes(small, tmp_path, layers):
    features = "pseudo_inversion unet_inversion trace_windows curvature position x y".split()
    zone = {**small.horizons, "layers": layers}
    project = sl.Project(**small.settings(zone=zone, model={"features": features}))
    model, volumes = project.fit(), []
    for tile in (5_000, 10**6):
        write_volumes(model, project.study.area, tmp_path, tile=tile)
        volumes.append(sl.read_segy(tmp_path / "prediction.sgy").to_numpy())
    assert np.isfinite(volumes[0]).sum() == small.zone.sum()
    np.testing.assert_allclose(*volumes, atol=1e-4)


def test_a_discrete_log_gives_classes_and_no_prediction(small, tmp_path):
    result = sl.Project(**small.settings(target=FACIES)).run(tmp_path, LogisticRegression())
    assert set(result.volumes) == {"lithology", "probability_shale", "probability_sand", "novelty"}
    assert "predicted" not in result.blind_wells and set(result.blind_wells["observed"]) == {1, 2}
    assert result.scores["pooled"]["auc"] > 0.7


def test_roles_choose_the_blind_wells(small):
    settings = small.settings()
    settings["wells"][1]["role"], settings["wells"][2]["role"] = "blind", "validation"
    assert list(sl.Project(**settings).validate(Ridge()).scores["by_well"]) == ["W-2"]


def test_many_wells_are_scored_in_groups():
    project = sl.Project(**make_field(n_wells=14, shape=(30, 30, 48)).settings())
    assert project.validate(Ridge()).blind["well"].nunique() == 14


def test_two_wells_without_sonic_or_density_still_train(small):
    settings = small.settings()
    settings["wells"] = [well | {"logs": well["logs"][["GR"]]} for well in settings["wells"][:2]]
    project = sl.Project(**settings)
    assert project.validate().blind["well"].nunique() == 2 and not project.study.ties


def test_noise_adds_nothing():
    field = make_field(seed=4, n_wells=5, shape=(24, 24, 64), noise=np.inf)
    validation = sl.Project(**field.settings()).validate()
    assert validation.verdict.startswith("The seismic added nothing")
    assert validation.gain_over(validation.baselines["wells_interpolated"]).value > -0.03


def test_several_methods_each_get_a_folder(small, tmp_path):
    result = sl.Project(**small.settings()).run(tmp_path, ["ann", Ridge()])
    assert result.folder == tmp_path / "ann" and list(result.others) == ["Ridge"]
    assert (tmp_path / "Ridge" / "prediction.sgy").exists()
    assert "Ridge" in (tmp_path / "report.html").read_text("utf-8")


def test_f3_is_scored_blind_and_keeps_its_headers(public_data, tmp_path):
    from seislith.datasets.f3 import fetch_f3

    result = sl.load_project(fetch_f3(tmp_path)).run(tmp_path / "results")
    assert list(result.scores["by_well"]) == ["F02-1", "F03-2", "F03-4", "F06-1"]
    assert_same_headers(public_data / "f3/raw/line.sgy", result.folder / "prediction.sgy")
