"""A real cluster of worker processes on loopback, against the local estimators."""

import json
import os
import pickle
import signal
import threading
import time
import warnings
from contextlib import contextmanager

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from distributed import Client, LocalCluster, Status, get_task_stream
from distributed.comm import CommClosedError
from sklearn.base import clone
from sklearn.metrics import f1_score, log_loss, mean_poisson_deviance, root_mean_squared_error

import tabmlp
from tabmlp.dask import DaskClassifier, DaskRegressor, _partitions


def start(workers=2, threads=1):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=threads,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )


@pytest.fixture(scope="module")
def client():
    with start() as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    """Most rows then exist only on the workers."""
    monkeypatch.setattr(_partitions, "SAMPLE_ROWS", 600)


def table(rows, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((rows, 3)), columns=["a", "b", "c"])
    X["shop"] = random.choice([f"shop {i}" for i in range(12)], rows)
    y = np.sin(9 * X.a * X.b) + X.c + X.shop.str.len() + random.normal(0, 0.1, rows)
    return X, y.rename("y")


def in_parts(*frames, parts=4):
    return [dd.from_pandas(frame.reset_index(drop=True), npartitions=parts) for frame in frames]


def bytes_of(model):
    model.save("model.tabmlp")
    with open("model.tabmlp", "rb") as file:
        return file.read()


def plugins(dask_worker):
    return [name for name in dask_worker.plugins if name.startswith("tabmlp")]


@pytest.mark.parametrize(
    "options",
    [
        {"epochs": 3},
        {
            "preset": "plain",
            "folds": 3,
            "epochs": 5,
            "optimizer": "sgd",
            "momentum": 0.5,
            "dropout": 0.1,
            "clip_norm": 1,
        },
        {
            "preset": "plain",
            "epochs": 9,
            "patience": 1,
            "restore_best": True,
            "batch_size": 0,
            "loss": "huber",
            "huber_delta": 0.3,
            "schedule": "inverse",
        },
    ],
)
def test_members_as_tasks_give_the_local_models_bytes(client, shop, options):
    X, y = shop
    X = X.assign(street=[f"street {row % 20}" for row in range(len(X))])
    weights = np.arange(len(X)) % 3 + 1
    local = tabmlp.Regressor(**options).fit(X, y, weights)
    remote = DaskRegressor(client, **options).fit(X, y, weights)
    assert bytes_of(remote) == bytes_of(local)
    np.testing.assert_array_equal(remote.oof_prediction_, local.oof_prediction_)


def test_each_worker_gets_the_table_once_and_drops_it_afterwards(client):
    X, y = table(40_000)
    seen = []

    def received(dask_worker):
        return dask_worker.state.executed_count, sum(
            t["total"] for t in dask_worker.transfer_incoming_log
        )

    before = client.run(received)
    model = DaskClassifier(client, preset="fast", hidden=[4], epochs=3)
    model.fit(X, y > y.median(), callback=lambda _: seen.append(client.run(plugins)))
    for worker, (tasks, transferred) in client.run(received).items():
        assert tasks > before[worker][0]
        assert transferred == before[worker][1]
        assert len({name for held in seen for name in held[worker]}) == 1
    assert not any(client.run(plugins).values())


def test_trials_as_tasks_give_the_local_ranking_and_bytes(client, shop):
    X, y = shop
    sweep = {"hidden": [[4], [8, 8]], "lr": [0.01, 1e30]}
    options = {"preset": "plain", "optimizer": "sgd", "epochs": 5}
    for data in (X, scipy.sparse.random(len(X), 9, 0.3, "csr", random_state=0)):
        arguments = {"sweep": sweep, "X_val": data[:50], "y_val": y[:50]}
        local = tabmlp.Regressor(**options).tune(data, y, **arguments)
        remote = DaskRegressor(client, **options).tune(data, y, **arguments)
        assert bytes_of(remote) == bytes_of(local)
        assert remote.notices_ == local.notices_
        for key in ("params", "score", "dropped"):
            np.testing.assert_equal(remote.trials_[key], local.trials_[key])
        assert "diverged" in remote.trials_["dropped"][-1]


def test_a_search_on_the_cluster_keeps_its_best_trial(client, shop):
    model = DaskRegressor(client, preset="plain", epochs=5, time_limit=3).tune(*shop)
    assert len(model.trials_["score"]) > 1
    assert model.validation_scores_["rmse"] == model.trials_["score"][0]


def test_sorted_and_empty_partitions_learn_as_a_local_run_does(client):
    (X, y), test = table(8000), table(2000, seed=1)
    frame = X.assign(y=y).sort_values("y")
    pieces = [frame[:0], frame[:100], frame[100:5000], frame[:0], frame[5000:]]
    parts = dd.from_delayed([dask.delayed(piece) for piece in pieces], meta=pieces[0])
    model = DaskRegressor(client, preset="fast", target="y").fit(parts)
    error = root_mean_squared_error(test[1], model.predict(test[0]))

    local = tabmlp.Regressor(preset="fast").fit(X, y)
    assert error < 1.05 * local.evaluate(*test)["rmse"]
    assert (
        error < 0.8 * tabmlp.Regressor(preset="fast").fit(X[:200], y[:200]).evaluate(*test)["rmse"]
    )
    assert model.validation_scores_ == pytest.approx(local.validation_scores_, rel=0.1)
    assert not hasattr(model, "oof_prediction_")
    model.save("model.tabmlp")
    np.testing.assert_array_equal(tabmlp.load("model.tabmlp").predict(X), model.predict(X))


def test_every_row_is_validated_once_and_no_class_is_too_rare(client, standalone):
    X, y = table(4000)
    labels = pd.Series(np.where(y > y.median(), "high", "low"), name="level")
    labels[1234] = "unique"
    order = labels.sort_values().index
    model = DaskClassifier(client, preset="fast").fit(*in_parts(X.loc[order], labels[order]))
    assert list(model.classes_) == ["high", "low", "unique"]
    model.save("model.tabmlp")
    shown = json.loads(standalone("show", "model.tabmlp", "--json").stdout)
    assert shown["validation_rows"] == len(X)
    fitted = log_loss(labels, model.predict_proba(X))
    assert fitted < model.validation_scores_["log_loss"] < 0.25


@pytest.mark.parametrize("options", [{"folds": 2}, {"holdout": 0.5}])
def test_groups_stay_apart_across_partitions(client, options):
    """Each group's target is noise, which only its own rows can give away."""
    random = np.random.default_rng(0)
    groups = pd.Series(np.arange(4000) % 100, name="group")
    X = pd.DataFrame(random.normal(size=(100, 30))[groups]).add_prefix("x")
    y = pd.Series(random.normal(size=100)[groups], name="y")
    X, y, groups = in_parts(X, y, groups)
    model = DaskRegressor(client, preset="plain", epochs=3, **options)
    assert model.fit(X, y).validation_scores_["r2"] > 0.8
    assert model.fit(X, y, groups=groups).validation_scores_["r2"] < 0.2


def test_rows_in_a_new_order_at_each_reading_keep_their_folds(client):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 41))).add_prefix("x")
    parts = in_parts(noise)[0].map_partitions(lambda part: part.sample(frac=1))
    model = DaskRegressor(client, target="x0", preset="plain", epochs=30, lr=0.003).fit(parts)
    assert model.validation_scores_["r2"] < 0


def test_workers_with_little_memory_deal_the_same_shards(client, monkeypatch):
    data = in_parts(*table(4000))
    model = DaskRegressor(client, preset="fast", epochs=2)
    expected = bytes_of(model.fit(*data))
    monkeypatch.setattr(_partitions, "ROOM_FOR_BUFFERS", np.inf)
    with get_task_stream(client) as stream:
        assert bytes_of(model.fit(*data)) == expected
    assert not any("p2p" in str(task["key"]) for task in stream.data)


def test_shards_that_spill_to_disk_give_the_same_model(client):
    data = in_parts(*table(4000))
    expected = bytes_of(DaskRegressor(client, preset="fast", epochs=2).fit(*data))
    with (
        dask.config.set({"distributed.worker.memory.target": 1e-9}),
        start(workers=1) as cluster,
        Client(cluster, set_as_default=False) as spilling,
    ):
        assert bytes_of(DaskRegressor(spilling, preset="fast", epochs=2).fit(*data)) == expected
        spilled = spilling.run(lambda dask_worker: dict(dask_worker.data.cumulative_metrics))
    assert any(metrics.get(("disk-read", "bytes")) for metrics in spilled.values())


def test_a_few_rows_that_count_are_enough(client):
    X, y = table(8000)
    few = X.assign(y=y.where(X.index % 20 == 0))
    model = DaskRegressor(client, target="y", preset="fast").fit(*in_parts(few))
    assert "X: left out 7600 rows with no target" in model.notices_
    assert model.validation_scores_["r2"] > 0.7


def test_the_future_is_held_out_and_weights_count(client):
    X = pd.DataFrame({"day": np.arange(4000) % 100, "x": np.random.default_rng(0).random(4000)})
    y = pd.Series(np.where(X.day < 90, 0, 10) + X.x, name="y")
    model = DaskRegressor(client, preset="plain", epochs=3, time="day").fit(*in_parts(X, y))
    assert model.validation_scores_["rmse"] == pytest.approx(10 / 2**0.5, abs=1)

    y = pd.Series(np.arange(4000) // 100 % 2.0, name="y")
    model = DaskRegressor(client, preset="plain", epochs=5).fit(*in_parts(X, y, 1 + 8 * y))
    assert model.predict(X).mean() == pytest.approx(0.9, abs=0.05)


def test_spare_workers_train_copies_of_a_member_and_average_them(client):
    (X, y), test = table(4000), table(1000, seed=1)
    options = {
        "preset": "plain",
        "hidden": [32, 32],
        "lr": 0.01,
        "schedule": "cosine",
        "batch_size": 4,
        "epochs": 12,
    }
    with get_task_stream(client) as stream:
        model = DaskRegressor(client, **options).fit(*in_parts(X, y))
    assert any("average" in str(task["key"]) for task in stream.data)
    local = tabmlp.Regressor(**options).fit(X, y)
    assert model.evaluate(*test)["rmse"] < 1.1 * local.evaluate(*test)["rmse"]


def test_a_rate_and_a_cut_off_are_learned_from_partitions(client):
    X, _ = table(6000)
    random = np.random.default_rng(0)
    X["years"] = random.uniform(0.2, 3, len(X))
    mean = X.years * np.exp(2 * X.a)
    counts = pd.Series(random.poisson(mean), name="y")
    model = DaskRegressor(client, preset="fast", loss="poisson", exposure="years")
    model.fit(*in_parts(X, counts))
    assert np.abs(model.predict(X) / mean - 1).mean() < 0.1
    best = mean_poisson_deviance(counts, mean)
    assert model.validation_scores_["deviance"] == pytest.approx(best, rel=0.05)

    rare = counts > 12
    model = DaskClassifier(client, preset="fast", metric="f1").fit(*in_parts(X, rare))
    assert model.threshold_ != 0.5
    assert model.validation_scores_["f1"] == pytest.approx(
        f1_score(rare, model.predict(X)), abs=0.05
    )


def test_predictions_are_lazy_and_keep_the_index(client):
    X, y = table(300)
    X.index = pd.Index([f"row {i:03}" for i in range(300)], name="id")
    parts = dd.from_pandas(X, npartitions=3)
    parts = parts[parts.index < "row 150"]  # which empties the last
    X = X[:150]

    def computed(lazy):
        result = client.compute(lazy).result()
        assert list(result.index) == list(X.index)
        return result

    one = DaskRegressor(client, preset="fast").fit(X, y[:150])
    two = clone(one).fit(X, pd.DataFrame({"up": y[:150], "down": -y[:150]}))
    for model in (one, two):
        np.testing.assert_array_equal(computed(model.predict(parts)), model.predict(X))
        for lazy, eager in zip(
            model.predict_interval(parts), model.predict_interval(X), strict=True
        ):
            np.testing.assert_array_equal(computed(lazy), eager)
        eager = model.predict_quantiles(X, [0.1, 0.7]).reshape(150, -1)
        np.testing.assert_array_equal(computed(model.predict_quantiles(parts, [0.1, 0.7])), eager)
    model = DaskClassifier(client, preset="fast").fit(X, np.where(y[:150] > 7, "high", "low"))
    assert list(computed(model.predict(parts))) == list(model.predict(X))
    assert list(computed(model.predict_proba(parts)).columns) == ["high", "low"]

    unread = model.predict(parts.drop(columns="a"))
    with pytest.raises(tabmlp.Error, match="lacks the column 'a'"):
        client.compute(unread).result()


def test_arrays_train_and_predict_too(client):
    X, y = table(2000)
    X, y = (
        da.from_array(X.to_numpy()[:, :3].astype(float), (500, 3)),
        da.from_array(X.c.to_numpy(), 500),
    )
    model = DaskRegressor(client, preset="fast").fit(X, y)
    assert root_mean_squared_error(y.compute(), client.compute(model.predict(X)).result()) < 0.02


def test_what_cannot_work_on_partitions_is_refused(client):
    X, y = in_parts(*table(100))
    model = DaskRegressor(client, preset="fast")
    for refused, words in [
        (lambda: model.fit(X, y.compute()), "y must be a Dask collection"),
        (lambda: model.fit(X, y[y > 7]), "hold different rows"),
        (lambda: model.fit(X[X.a > 1], y[X.a > 1]), "no rows"),
        (lambda: model.tune(X, y), "would gather"),
        (lambda: model.fit(X, y).evaluate(X, y), "would gather"),
        (lambda: DaskRegressor(client, drop_outliers=3).fit(X, y), "filter the table first"),
    ]:
        with pytest.raises(tabmlp.Error, match=words):
            refused()


def test_an_estimator_clones_with_its_client_and_pickles_without(client, shop):
    model = DaskRegressor(client, preset="fast", epochs=2).fit(*shop)
    assert clone(model).client is client
    copy = pickle.loads(pickle.dumps(model))
    assert copy.client is None
    np.testing.assert_array_equal(copy.predict(shop[0]), model.predict(shop[0]))


@contextmanager
def warnings_on_the_client(client):
    """Gathers them, while a warning on a worker is an error there."""
    client.run(warnings.simplefilter, "error", tabmlp.TabmlpWarning)
    texts = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield texts
        client.submit(time.sleep, 0.1, pure=False).result()  # events travel beside results
    client.run(warnings.simplefilter, "default", tabmlp.TabmlpWarning)
    texts += [str(each.message) for each in caught if each.category is tabmlp.TabmlpWarning]


def test_the_shards_warnings_reach_the_client_once(client):
    X, y = table(4000)
    X["weight"] = [f"{row % 90} {'lb' if row % 10 == 0 else 'kg'}" for row in range(4000)]
    model = DaskRegressor(client, preset="fast", epochs=2, numeric=["weight"])
    with warnings_on_the_client(client) as texts:
        model.fit(*in_parts(X, y))
    assert len([text for text in texts if "weight" in text]) == 1
    assert all(f"warning: {text}" in model.notices_ for text in texts)


def test_a_lazy_predictions_warnings_reach_the_client_once(client):
    X, y = table(1000)
    model = DaskRegressor(client, preset="fast", epochs=2).fit(X, y)
    damaged = in_parts(X.assign(a=[f"word {row}" for row in range(1000)]), parts=3)[0]
    for compute in (lambda lazy: client.compute(lazy).result(), lambda lazy: lazy.compute()):
        with warnings_on_the_client(client) as texts:
            compute(model.predict(*in_parts(X)))
        assert texts == []
        with warnings_on_the_client(client) as texts:
            compute(model.predict(damaged))
        assert texts
        with pytest.warns(tabmlp.TabmlpWarning) as local:
            model.predict(damaged.compute())
        assert len(texts) == len(local)


def test_a_trials_warnings_reach_the_client(client):
    X, y = table(300)
    with warnings_on_the_client(client) as texts:
        DaskRegressor(client, preset="plain", epochs=2).tune(X.assign(z=y), y, sweep={"lr": [1, 2]})
    assert len([text for text in texts if "gives the target away" in text]) == 1


def test_an_adaptive_cluster_starts_from_no_workers():
    with start(0) as cluster, Client(cluster, set_as_default=False) as client:
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=5)
        model = DaskRegressor(client, preset="fast", epochs=2).fit(*table(300))
    local = tabmlp.Regressor(preset="fast", epochs=2).fit(*table(300))
    assert bytes_of(model) == bytes_of(local)


def test_a_worker_that_retires_as_the_table_arrives_does_no_harm(client, monkeypatch):
    register = client.register_plugin

    def fail_once(*arguments, **options):
        monkeypatch.undo()
        register(*arguments, **options)
        raise CommClosedError

    monkeypatch.setattr(client, "register_plugin", fail_once)
    model = DaskRegressor(client, preset="fast", epochs=2).fit(*table(300))
    assert bytes_of(model) == bytes_of(tabmlp.Regressor(preset="fast", epochs=2).fit(*table(300)))


def set_status(status, dask_worker):
    dask_worker.memory_manager.memory_pause_fraction = False  # or it would resume at once
    dask_worker.status = status


@pytest.mark.parametrize("partitioned", [False, True])
def test_only_a_wholly_paused_cluster_is_out_of_memory(client, partitioned):
    data = in_parts(*table(2000)) if partitioned else table(2000)
    model = DaskRegressor(client, preset="fast", epochs=2)
    expected = bytes_of(model.fit(*data))
    try:
        with dask.config.set({"distributed.comm.timeouts.connect": "2s"}):
            client.run(set_status, Status.paused, workers=[min(client.nthreads())])
            time.sleep(0.2)
            with get_task_stream(client) as stream:
                assert bytes_of(model.fit(*data)) == expected
            assert not any("p2p" in str(task["key"]) for task in stream.data)
            client.run(set_status, Status.paused)
            with pytest.raises(tabmlp.Error, match="out of memory"):
                model.fit(*data)
    finally:
        client.run(set_status, Status.running)


def soon_after_the_first_check(act):
    """A callback that acts once, on another thread, while the next tasks run."""
    timer = threading.Timer(0.02, act)
    return lambda _: timer.join() if timer.ident else timer.start()


@pytest.mark.parametrize("partitioned", [False, True])
def test_a_killed_worker_changes_no_byte(client, partitioned):
    data = in_parts(*table(4000)) if partitioned else table(4000)
    model = DaskRegressor(client, preset="fast", epochs=9)
    expected = bytes_of(model.fit(*data))
    victim = min(client.run(os.getpid).values())
    model.fit(*data, callback=soon_after_the_first_check(lambda: os.kill(victim, signal.SIGKILL)))
    assert bytes_of(model) == expected
    client.wait_for_workers(2)
    assert victim not in client.run(os.getpid).values()


@pytest.mark.parametrize("loss, words", [("workers", "no workers"), ("scheduler", "was lost")])
def test_a_lost_cluster_is_an_error(loss, words):
    with (
        start(1) as cluster,
        Client(cluster.scheduler_address, set_as_default=False, timeout=2) as client,
    ):
        lose = cluster.close if loss == "scheduler" else lambda: cluster.scale(0)
        model = DaskRegressor(client, preset="plain", epochs=10**6)
        with (
            dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
            pytest.raises(tabmlp.Error, match=words),
        ):
            model.fit(*table(500), callback=soon_after_the_first_check(lose))
