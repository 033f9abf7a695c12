"""How the package behaves in someone else's process."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import joblib
import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_regression

import tabmlp
from tabmlp._inputs import default_threads

X, Y = make_regression(500, 8, random_state=0)
SMALL = {"preset": "fast", "epochs": 3}


@pytest.mark.parametrize(
    "endless",
    [
        tabmlp.Regressor(preset="fast", epochs=10**8),
        tabmlp.MLPRegressor(max_iter=10**9, n_iter_no_change=np.inf),
    ],
    ids=["Regressor", "MLPRegressor"],
)
def test_another_thread_runs_during_a_fit_and_can_interrupt_it(endless):
    """The timer needs the GIL, so this would hang if either did not hold."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        endless.fit(X, Y)


def test_a_fit_that_was_stopped_resumes_to_the_same_model():
    def stop(point):
        raise KeyboardInterrupt

    model = tabmlp.Regressor(preset="plain", epochs=600, checkpoint=Path("state"))
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, Y, callback=stop)
    seen = []
    model.fit(X, Y, callback=seen.append)
    assert all(point.epoch > 1 for point in seen)
    assert_array_equal(
        model.predict(X), clone(model).set_params(checkpoint=None).fit(X, Y).predict(X)
    )


def test_the_installed_command_exits_with_130_on_an_interrupt(root):
    command = [Path(sys.executable).with_name("tabmlp"), "train", root / "examples/xor.csv"]
    flags = ["--recipe", root / "examples/xor.toml", "--epochs", "1000000000"]
    with subprocess.Popen([*command, *flags, "--checkpoint", "state"]) as process:
        while process.poll() is None and not Path("state").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def load_and_refit(threads):
    model = tabmlp.load("model.tabmlp")
    return model.predict(X), tabmlp.Regressor(threads=threads, **SMALL).fit(X, Y).predict(X)


def test_forked_workers_give_the_same_bits_at_any_thread_count():
    model = tabmlp.Regressor(threads=4, **SMALL).fit(X, Y)
    model.save("model.tabmlp")
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map_async(load_and_refit, [1, 2, 7]).get(timeout=300)
    assert (np.array(results) == model.predict(X)).all()


def test_joblibs_limit_on_threads_holds():
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)([joblib.delayed(default_threads)()]) == [1]


def test_errors_become_exceptions_and_the_next_call_works():
    rows = ["x,y", *(f"{row},{row % 7}" for row in range(60_000))]
    rows[4999] = "1,2,3"
    Path("rows.csv").write_text("\n".join(rows))
    with pytest.raises(tabmlp.Error, match="line 5000") as caught:
        tabmlp.Regressor(target="y", threads=4).fit("rows.csv")
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), ValueError)
    with pytest.raises(tabmlp.Error):
        tabmlp.load("rows.csv")
    with pytest.raises(FileNotFoundError):
        tabmlp.load("absent.tabmlp")
    model = tabmlp.Regressor(**SMALL).fit(X, Y)
    with pytest.raises(OSError, match="absent"):
        model.save("absent/model.tabmlp")


@pytest.mark.parametrize(
    "model",
    [tabmlp.Classifier(**SMALL), tabmlp.MLPClassifier(max_iter=3), tabmlp.Perceptron()],
    ids=repr,
)
def test_it_prints_only_if_verbose_and_writes_no_file(model, capfd):
    model.fit(X, Y > 0).predict(X)
    assert capfd.readouterr() == ("", "")
    model.set_params(verbose=True).fit(X, Y > 0)
    assert "loss" in capfd.readouterr().out
    assert os.listdir() == []


def test_a_notebook_gets_live_curves(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    InteractiveShell.instance().kernel = object()
    try:
        with capture_output() as captured:
            tabmlp.Regressor(preset="plain", epochs=6, verbose=True).fit(X, Y)
    finally:
        InteractiveShell.clear_instance()
    page = ElementTree.fromstring(f"<p>{captured.outputs[-1].data['text/html']}</p>")
    assert captured.outputs[-1].update
    assert [len(line.get("points").split()) for line in page.iter("polyline")] == [6, 6]


def test_the_extension_has_no_openmp_or_blas_and_hides_its_symbols():
    def listing(*command):
        return subprocess.check_output([*command, tabmlp._core.__file__], text=True)

    assert not any(name in listing("ldd") for name in ("omp.so", "blas", "mkl"))
    assert listing("nm", "--dynamic", "--defined-only").split()[2::3] == ["PyInit__core"]
