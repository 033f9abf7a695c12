"""The columns that predictions are written with: sample submissions and kept columns."""

import io

import numpy as np
import pandas as pd
import pytest
from command_line import mixed_frame, run, with_classes

import tabmlp

QUICK = ["--preset", "fast", "--epochs", "2"]


def trained(folder, frame, *flags):
    frame.insert(0, "Id", [f"{row:04}" for row in range(len(frame))])
    frame.to_csv(folder / "rows.csv", index=False)
    run("train", folder / "rows.csv", "--target", "y", "-o", folder / "model", *QUICK, *flags)


def predicted(folder, *flags, sample=None, status=0):
    if sample is not None:
        (folder / "sample.csv").write_text(sample)
        flags = (*flags, "--sample-submission", folder / "sample.csv")
    done = run("predict", folder / "model", folder / "rows.csv", *flags, status=status)
    return done.stderr if status else pd.read_csv(io.StringIO(done.stdout), dtype={"Id": str})


@pytest.mark.parametrize(
    ("sample", "flags", "sources"),
    [
        ("Id,Survived\n1,class 0\n", [], ["y"]),
        ("Id,target\n1,0\n2,1\n", [], ["y_class 1"]),
        ("Id,probability\n", [], ["y_class 1"]),
        ("Id;probability\n1;0,5\n", [], ["y_class 1"]),
        ("Id,target\n1,0\n2,0.25\n", [], ["y_class 1"]),
        ("Id,target\n1,class 0\n", ["--proba"], ["y_class 1"]),
        ("Id,target\n1,0.5\n", ["--no-proba"], ["y"]),
        ("Id,class 0\n1,0\n", [], ["y_class 0"]),
        ("Id,Class 1,y,p_class 0\n", [], ["y_class 1", "y", "y_class 0"]),
    ],
)
def test_a_sample_submission_chooses_a_classifiers_columns(tmp_path, sample, flags, sources):
    trained(tmp_path, with_classes(mixed_frame(80), 2))
    written = predicted(tmp_path, *flags, sample=sample)
    assert list(written) == sample.splitlines()[0].replace(";", ",").split(",")
    assert (written.to_numpy() == predicted(tmp_path, "--proba")[["Id", *sources]].to_numpy()).all()


@pytest.mark.parametrize(
    ("cell", "source"), [("0", "y"), ("1.0", "y"), ("0.0", "y_1"), ("0.5", "y_1")]
)
def test_decimals_tell_probabilities_from_numbered_classes(tmp_path, cell, source):
    trained(tmp_path, mixed_frame(90).assign(y=np.arange(90) % 2))
    written = predicted(tmp_path, sample=f"Id,target\n1,{cell}\n")
    assert (written.target == predicted(tmp_path, "--proba")[source]).all()


def test_numbered_classes_may_be_a_samples_names(tmp_path):
    trained(tmp_path, mixed_frame(90).assign(y=np.arange(90) % 3))
    written = predicted(tmp_path, sample="Id,2,0,1\n1,0,0,1\n")
    assert (written["2"] == predicted(tmp_path, "--proba").y_2).all()
    assert "--positive" in predicted(tmp_path, sample="Id,p\n1,0.5\n", status=2)
    assert "'7'" in predicted(tmp_path, sample="Id,0,7\n1,0,1\n", status=2)
    assert "id column first" in predicted(tmp_path, sample="y,Id\n0,1\n", status=2)
    assert "'Key'" in predicted(tmp_path, sample="Key,y\n1,0\n", status=2)


def test_train_writes_a_submission_and_checks_its_sample_first(tmp_path):
    sample, output = tmp_path / "sample.csv", tmp_path / "out.csv"
    sample.write_text("Id,target\n1,class 0\n")
    flags = [
        "--test",
        tmp_path / "rows.csv",
        "--predictions",
        output,
        "--sample-submission",
        sample,
    ]
    frame = with_classes(mixed_frame(80), 2)
    trained(tmp_path, frame, "--metric", "log_loss", "--positive", "class 0", *flags)
    assert (pd.read_csv(output).target == predicted(tmp_path, "--proba")["y_class 0"]).all()

    sample.write_text("Key,target\n1,0\n")
    endless = ["--target", "y", "--epochs", 10**8, "-o", tmp_path / "other"]
    assert "'Key'" in run("train", tmp_path / "rows.csv", *endless, *flags, status=2).stderr
    assert "overwrite" in predicted(tmp_path, "-o", sample, sample="Id,y\n", status=2)


def test_kept_columns_and_quantiles_come_from_the_command_and_from_python(tmp_path):
    frame = mixed_frame(80).assign(note="=1+1")
    trained(tmp_path, frame)
    written = predicted(tmp_path, "--keep", "note,Id", "--keep", "y", "--quantiles", "0.9,0.25")
    assert list(written) == ["Id", "note", "y_input", "y", "y_q0.9", "y_q0.25"]
    assert (written.y_input == frame.y).all()
    assert set(written.note) == {"'=1+1"}
    assert (predicted(tmp_path, sample="Id,Price\n1,0.5\n").Price == written.y).all()
    assert "did you mean 'colour'" in predicted(tmp_path, "--keep", "color", status=2)

    model = tabmlp.load(tmp_path / "model")
    np.testing.assert_allclose(model.predict_quantiles(frame, [0.9, 0.25]), written.iloc[:, -2:])
    model.write_predictions(tmp_path / "out.csv", frame, keep=["note", "y"], quantiles=[0.9, 0.25])
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv", dtype={"Id": str}), written)
